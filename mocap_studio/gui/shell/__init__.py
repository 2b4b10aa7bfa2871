"""The main window: its docks, menus and status bar."""
