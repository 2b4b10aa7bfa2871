"""The set that is being edited, and its file. Until it is saved, a copy in the user's folder outlasts the window."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from mocap_studio.algorithms.locomotion.clips import Kind
from mocap_studio.errors import MocapError
from mocap_studio.formats.naming import safe_name
from mocap_studio.gui.core.session import Session
from mocap_studio.model.names import free_name, words
from mocap_studio.pipeline.locomotion.set_file import LocomotionSet, SetClip, load_set, save_set
from mocap_studio.project.entry import Entry
from mocap_studio.project.source import same_file
from mocap_studio.project.storage import located
from mocap_studio.user.folder import user_folder
from mocap_studio.wording import listed

_KIND_WORDS: dict[str, Kind] = {"idle": "idle", "stand": "idle", "start": "start", "stop": "stop", "turn": "turn"}


class Draft(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self._copy = session, user_folder() / "unsaved-locomotion-set.toml"
        self.set = self._saved = LocomotionSet()
        self.path: Path | None = None
        with suppress(MocapError):
            self.set = replace(load_set(self._copy), folder=Path())

    @property
    def is_unsaved(self) -> bool:
        return self.set != self._saved

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Untitled set"

    @property
    def entries(self) -> dict[str, Entry]:
        return {entry.name: entry for entry in self.session.document.entries}

    def edit(self, locomotion: LocomotionSet) -> None:
        self.set = locomotion
        with suppress(MocapError, OSError):  # The copy is a courtesy, and must not stop an edit.
            if self.is_unsaved:
                self._copy.parent.mkdir(parents=True, exist_ok=True)
                save_set(locomotion.moved_to(None, self.entries), self._copy)
            else:
                self._copy.unlink(missing_ok=True)
        self.changed.emit()

    def add_current(self) -> None:
        """The take's name suggests the kind."""
        if (entry := self.session.entry) is None:
            raise MocapError("Open a take first. Select a range to add only that.")
        kind: Kind = next((_KIND_WORDS[word] for word in words(entry.name) if word in _KIND_WORDS), "loop")
        name = free_name(safe_name(entry.name), {name for clip in self.set.clips for name in clip.names})
        clip = SetClip(name, kind, entry.name, *(self.session.span or (None, None)))
        self.edit(replace(self.set, clips=(*self.set.clips, clip)))

    def clear(self) -> None:
        self._settle(LocomotionSet(), None)

    def open(self, path: Path) -> None:
        """Takes of the open project are used as they are in the window."""
        locomotion, project = load_set(path), self.session.document.path

        def own(clip: SetClip) -> SetClip:
            file, name = located(clip.take, locomotion.folder)
            return (
                replace(clip, take=name)
                if name in self.entries and name and project and same_file(file, project)
                else clip
            )

        self._settle(replace(locomotion, clips=tuple(map(own, locomotion.clips))), path)

    def save(self, path: Path) -> str:
        """Returns a warning about takes that no file holds."""
        entries, folder = self.entries, path.absolute().parent
        files = {name: file for name, entry in entries.items() if (file := self._file_of(entry))}
        clips = tuple(replace(clip, take=files.get(clip.take, clip.take)) for clip in self.set.clips)
        save_set(replace(self.set, clips=clips).moved_to(folder, entries), path)
        self._settle(self.set.moved_to(folder, entries), path)
        loose = sorted({clip.take for clip in clips if clip.take in entries})
        return f"No file holds {listed(loose)} as edited. Save the project, then the set again." if loose else ""

    def _file_of(self, entry: Entry) -> str:
        if project := self.session.document.path:
            return f"{project.absolute()}#{entry.name}"
        if entry.source is None or entry.edited:
            return ""
        others = (other.source for other in self.entries.values() if other is not entry and other.source)
        shared = entry.source.index or any(other.path == entry.source.path for other in others)
        return f"{entry.source.path.absolute()}#{entry.name}" if shared else str(entry.source.path.absolute())

    def _settle(self, locomotion: LocomotionSet, path: Path | None) -> None:
        self._saved, self.path = locomotion, path
        self.edit(locomotion)
