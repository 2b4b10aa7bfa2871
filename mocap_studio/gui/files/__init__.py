"""The File menu: opening, saving, recovery and export."""

from mocap_studio.gui.files.commands import FileCommands

__all__ = ["FileCommands"]
