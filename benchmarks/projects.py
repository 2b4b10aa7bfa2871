"""Projects and recovery beside numpy's own zip of arrays: `python -m benchmarks.projects`."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.takes import long_take
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.file.recovery import Recovery
from mocap_studio.project.slot import Slot
from mocap_studio.project.storage import read_takes, write_project


def compare(name: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    seconds = []
    for work in (ours, theirs):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    print(f"{name:22} {seconds[0]:6.3f} s   npz {seconds[1]:6.3f} s   {seconds[0] / seconds[1]:5.2f} times as long")


def main(folder: Path) -> None:
    take, project, peer = long_take(), folder / "long.mocap", folder / "long.npz"

    def write_peer() -> None:
        np.savez(peer, *take.curves.values())

    compare("saving", lambda: write_project([take], project), write_peer)
    compare("opening", lambda: read_takes(project), lambda: dict(np.load(peer)))
    entry, recovery, channel = Entry.holding(long_take()), Recovery(folder / "recovery"), next(iter(take.curves))
    document = Document([entry])
    for name in ("recovery, first edit", "recovery, next edit"):
        entry.present = Slot(entry.load().with_curves({channel: entry.load().curves[channel] + 1}))
        entry.revision += 1
        compare(name, lambda: recovery.write(Snapshot.of(document)), write_peer)
    recovery.discard()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
