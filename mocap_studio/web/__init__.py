"""A library, shared read-only in a browser."""
