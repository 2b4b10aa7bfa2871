"""The File menu: opening, saving, recovery and export."""
