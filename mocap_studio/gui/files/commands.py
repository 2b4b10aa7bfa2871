"""What the main window needs to offer files."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from mocap_studio.formats.base import ReadOptions
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.prompts import alert, wait_for
from mocap_studio.gui.export.deliver_dialog import DeliverDialog
from mocap_studio.gui.export.exporter import Exporter
from mocap_studio.gui.export.links import Links
from mocap_studio.gui.files.autosave import Autosave
from mocap_studio.gui.files.opener import Opener
from mocap_studio.gui.files.read_as import ReadAsDialog
from mocap_studio.gui.files.recent import RecentMenu
from mocap_studio.gui.files.saver import Saver
from mocap_studio.gui.files.source_watch import SourceWatch
from mocap_studio.model.selection import Selection
from mocap_studio.project import relinking
from mocap_studio.project.changed_files import replacing
from mocap_studio.project.entry import Entry
from mocap_studio.project.source import Source
from mocap_studio.user.preferences import Preferences


class FileCommands(QObject):
    def __init__(self, window: QWidget, editor: Editor) -> None:
        super().__init__(window)
        self.window, self.session, self._editor = window, (session := editor.session), editor
        self.source_watch = SourceWatch(window, editor)
        self.queue = JobQueue(self)
        """Opening, saving and exporting, one after the other."""
        self.preferences = preferences = Preferences()
        self.recent_menu = RecentMenu(window, preferences, self.open_paths)
        self.autosave = Autosave(self, session)
        self.saver = Saver(window, self.autosave, self.queue, self.recent_menu)
        self.opener = Opener(self.saver)
        self.exporter = Exporter(window, session, self.queue, preferences)
        self.links = Links(window, session, self.queue)
        self.recovery_banner = self.opener.banner

        self.open_command = Command(self, "Open…", self.opener.choose_files, "Ctrl+O", "folder-open-outline")
        self.save_command = Command(self, "Save", self.saver.save, "Ctrl+S", "content-save-outline")
        self.export_command = Command(self, "Export…", self.exporter.show_dialog, "Ctrl+E", "export")
        self.deliver_command = Command(self, "Deliver…", self.deliver, "Ctrl+Shift+E")
        self.relink_command = Command(self, "Relink…", self._choose_source, tip="Find this take's source file again")
        self.read_as_command = Command(
            self, "Read as…", self._ask_how_to_read, tip="Correct the layout, rate, unit or up axis of this take's file"
        )
        self.menu_entries: list[QAction | QMenu | None] = [
            Command(self, "New project", self.opener.new, "Ctrl+N"),
            self.open_command,
            Command(self, "Open folder…", self.opener.choose_folder, "Ctrl+Shift+O"),
            self.recent_menu,
            None,
            self.save_command,
            Command(self, "Save as…", self.saver.save_as, "Ctrl+Shift+S"),
            self.relink_command,
            self.read_as_command,
            None,
            self.export_command,
            self.deliver_command,
            None,
            *self.links.menu_entries,
        ]
        session.current_changed.connect(self._enable)
        session.entry_changed.connect(self._ask_for_skeleton)
        self._enable()

    @property
    def recent(self) -> list[Path]:
        return self.recent_menu.paths

    def open_paths(self, paths: Iterable[Path | str], options: ReadOptions = ReadOptions()) -> None:
        """Files and folders join the open project; a project takes its place."""
        self.opener.open_paths([Path(path) for path in paths], options)

    def may_close(self) -> bool:
        """Waits for running work, and asks about unsaved work. False if the window should stay."""
        return self.saver.may_close()

    def close(self) -> None:
        """Finishes the workers and clears the recovery, unless it holds work that `may_close` did not settle."""
        self.exporter.close_dialog()
        self.source_watch.close()
        self.links.close()
        self.session.queue.cancel_all()
        self.session.queue.finish()
        self.queue.finish()
        self.autosave.close(keep=self.saver.at_risk)
        self.recovery_banner.let_go()

    def relink(self, entry: Entry, path: Path) -> None:
        work = partial(relinking.find_moved, entry, path, list(self.session.document.entries))
        self.queue.submit("Relinking", work, partial(self._found, entry, path), self.session.complain)

    def use_skeleton(self, path: Path) -> None:
        """For the current take, and every other in its folder that lacks one."""
        assert self.session.entry is not None and self.session.entry.source is not None
        asked = self.session.entry.source.path
        for entry in self.session.document.entries:
            if entry.source and entry.problem and not entry.edited:
                own = entry.source.path
                if (own.parent, own.suffix) == (asked.parent, asked.suffix):
                    relinking.replace_source(self.session.document, entry, own, path)
        self._reload(f"Using the skeleton {path.name}.")

    def deliver(self, scope: str = "") -> None:
        """Edits that are still running belong in the delivery. scope: which takes, in place of the last choice."""
        if wait_for(self.window, self.session.queue):
            dialog = DeliverDialog(self.window, self.session, self.queue, self.preferences, scope)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.open()

    def _ask_for_skeleton(self, entry: Entry) -> None:
        if entry is self.session.entry and entry.source and entry.source.lacks_skeleton:
            entry.source.lacks_skeleton = False

            def choose(folder: Path = entry.source.path.parent) -> None:
                name, _ = QFileDialog.getOpenFileName(
                    self.window, "Choose the skeleton", str(folder), "ASF (*.asf *.ASF)"
                )
                if name:
                    self.use_skeleton(Path(name))

            alert(self.window, f"{entry.name} needs its skeleton.", entry.problem, {"Choose the skeleton…": choose})

    def _enable(self) -> None:
        entry = self.session.entry
        self.export_command.setEnabled(entry is not None)
        self.deliver_command.setEnabled(entry is not None)
        for command in (self.relink_command, self.read_as_command):
            command.setEnabled(entry is not None and entry.source is not None)

    def _ask_how_to_read(self) -> None:
        entry = self.session.entry
        if entry is None or entry.source is None:
            return
        if entry.edited:
            advice = "Its edits rest on how it was read. Undo them first, or use Set units and up axis."
            alert(self.window, f"{entry.name} has been edited.", advice, {})
            return
        dialog, path = ReadAsDialog(self.window, entry.source), entry.source.path
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self._read_again(path, dialog.options))
        dialog.open()

    def _read_again(self, path: Path, options: ReadOptions) -> None:
        """Every unedited take of the file."""
        for entry in self.session.document.entries:
            if entry.source and entry.source.path == path and not entry.edited:
                relinking.read_again(self.session.document, entry, Source(path, options, index=entry.source.index))
        self._reload(f"{path.name} was read again.")

    def _choose_source(self) -> None:
        entry = self.session.entry
        if entry is not None and entry.source is not None:
            name, _ = QFileDialog.getOpenFileName(self.window, f"Find {entry.source.path.name}", str(entry.source.path))
            if name:
                self.relink(entry, Path(name))

    def _found(self, entry: Entry, path: Path, found: dict[Entry, Path]) -> None:
        differs = f"{path.name} is not the file that {entry.name} was read from."
        if found:
            relinking.relink(self.session.document, found)
            self._reload(f"Relinked {len(found)} takes." if len(found) > 1 else f"Relinked {entry.name}.")
        elif entry.edited and entry.source:
            replace = partial(self._editor.perform, replacing(entry.source, path), Selection(), [entry])
            alert(
                self.window,
                differs,
                "If it is a corrected capture, the edits can be carried over to it.",
                {"Replace source": replace},
            )
        else:
            offers = {"Use this file": lambda: self._replace_source(entry, path)}
            alert(self.window, differs, "It has changed, or is another take. Use it in the take's place?", offers)

    def _replace_source(self, entry: Entry, path: Path) -> None:
        if not entry.edited:
            relinking.replace_source(self.session.document, entry, path)
            self._reload(f"{entry.name} is now read from {path}.")

    def _reload(self, message: str) -> None:
        self.session.say(message)
        self.session.load_current()
