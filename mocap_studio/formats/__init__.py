"""File formats, each a plugin: see `base.Format`."""
