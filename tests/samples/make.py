"""Writes a project and a recovery in the present format: `python -m tests.samples.make`.

Run it once for each new version of the format. The samples of earlier versions stay, and must go on opening.
"""

from dataclasses import replace
from pathlib import Path

from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.manifest import VERSION, Snapshot
from mocap_studio.project.file.recovery import Recovery
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Source
from tests.projects import first_format_shots, first_format_take, nudged


def main():
    folder = Path(__file__).parent / f"format{VERSION}"
    folder.mkdir()
    take = first_format_take()
    edited = replace(Entry.holding(take), present=Slot(nudged(take)), playhead=2, range=(1, 3))
    missing = Entry.referring(Source(Path("/captures/absent.bvh"), checksum="0" * 64))
    snapshot = Snapshot.of(Document([edited, missing], shots=first_format_shots()))
    project, recovery = ProjectFile(folder / "project.mocap"), Recovery(folder / "recovery")
    recovery.write(replace(snapshot, modified=True))
    project.save(snapshot)
    project.close()
    recovery.lock.release()


if __name__ == "__main__":
    main()
