"""Head stabilization and blend shapes from face markers."""
