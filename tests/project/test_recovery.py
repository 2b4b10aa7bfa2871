import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.file.recovery import Recovery, leftovers, recovery_root
from mocap_studio.project.file.store import Archive
from tests.builders import assert_same_motion
from tests.projects import assert_identical, disk_full_after, forget, nudge, opened, save, write_captures


@pytest.fixture
def document(tmp_path):
    return opened(*write_captures(tmp_path, "a", "b", "c"))


def after_crash(recovery):
    recovery.lock.release()
    [leftover] = leftovers()
    return leftover.recovery, *leftover.recovery.restore()


def test_takes_that_were_only_looked_at_leave_nothing(document):
    document.entries[0].load()
    Recovery().write(Snapshot.of(document))
    assert not recovery_root().exists()


def test_only_changed_arrays_are_written_and_old_ones_go(document):
    recovery, seen = Recovery(), set()
    for turn in range(6):
        nudge(document, document.entries[0])
        recovery.write(Snapshot.of(document))
        packs = set(recovery.folder.glob("*.zip"))
        [new], seen = packs - seen, packs
        assert turn == 0 or sum(name.endswith(".npy") for name in Archive(new).names) == 1
        assert len(packs) <= 2


def test_work_is_offered_only_once_its_window_has_gone_and_until_it_is_discarded(document):
    recovery, take = Recovery(), nudge(document, document.entries[1])
    document.rename(document.entries[2], "renamed")
    recovery.write(Snapshot.of(document))
    assert leftovers() == []
    document.entries[1].source.path.unlink()
    for _ in range(2):
        recovery, restored, _ = after_crash(recovery)
        assert leftovers() == []
        assert ([entry.name for entry in restored.entries], restored.modified) == (["a", "b", "renamed"], True)
        assert_identical(restored.entries[1].load(), take)
        assert_same_motion(restored.entries[1].original.load(), document.entries[1].original.load())
        recovery.write(Snapshot.of(restored))
    recovery.discard()
    assert list(recovery_root().iterdir()) == []


def test_saved_work_is_not_offered_and_later_work_rejoins_its_project(document, tmp_path):
    recovery, project = Recovery(), ProjectFile(tmp_path / "job.mocap")
    saved = nudge(document, document.entries[0])
    recovery.write(Snapshot.of(document))
    save(document, project)
    recovery.write(Snapshot.of(document), project)
    assert list(recovery.folder.iterdir()) == []
    later = nudge(document, document.entries[1])
    recovery.write(Snapshot.of(document), project)
    project.close()
    _, restored, project = after_crash(recovery)
    save(restored, project)
    for entry, take in zip(ProjectFile(project.path).open().entries, (saved, later)):
        assert_identical(entry.load(), take)


def test_death_between_any_two_changes_of_the_folder_leaves_a_whole_state(document, tmp_path, monkeypatch):
    recovery, entry, copies = Recovery(), document.entries[0], []
    for _ in range(2):
        states = [nudge(document, entry)]
        recovery.write(Snapshot.of(document))
    states.append(nudge(document, entry))

    def copying(change):
        def changed(*arguments, **options):
            copies.append(shutil.copytree(recovery.folder, tmp_path / f"moment{len(copies)}"))
            return change(*arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying(Path.replace))
        patch.setattr(Path, "unlink", copying(Path.unlink))
        recovery.write(Snapshot.of(document))
    found = [Recovery(copy).restore()[0].entries[0].load() for copy in copies]
    assert {len(take.history) for take in found} == {2, 3}
    for take in found:
        assert_identical(take, states[len(take.history) - 2])


def test_a_full_disk_keeps_the_last_recovery_and_the_edit_in_memory(document):
    recovery, entry = Recovery(), document.entries[0]
    first = nudge(document, entry)
    recovery.write(Snapshot.of(document))
    second = nudge(document, entry)
    with disk_full_after(1), pytest.raises(FileError, match="disk is full"):
        recovery.write(Snapshot.of(document))
    forget(document)
    assert entry.take is second
    assert_identical(after_crash(recovery)[1].entries[0].load(), first)


def test_a_recovery_that_someone_cleared_is_written_again(document):
    recovery, take = Recovery(), nudge(document, document.entries[0])
    recovery.write(Snapshot.of(document))
    shutil.rmtree(recovery_root())
    recovery.write(Snapshot.of(document))
    assert leftovers() == []
    assert_identical(after_crash(recovery)[1].entries[0].load(), take)


def test_a_damaged_recovery_is_kept_and_says_so(document):
    recovery = Recovery()
    nudge(document, document.entries[0])
    recovery.write(Snapshot.of(document))
    recovery.listing.write_text("{")
    with pytest.raises(FileError, match="damaged"):
        after_crash(recovery)
    assert list(recovery.folder.glob("*.zip"))


@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_events_makes_a_take_stale(document, tmp_path, seed):
    random, recovery, project = np.random.default_rng(seed), Recovery(), None
    expected = {entry: [entry.peek()] for entry in document.entries}
    for turn in range(70):
        entry, event = document.entries[random.integers(len(document.entries))], random.integers(9)
        if event < 2:
            expected[entry].append(nudge(document, entry, random.random()))
        elif event == 2 and entry.undo.done:
            document.undo(entry)
            expected[entry].pop()
        elif event == 3 and len(document.entries) > 1:
            document.remove([entry])
        elif event == 4 and document.list_done:
            document.undo_list()
        elif event == 5:
            document.duplicate([entry])
            expected[document.current] = expected[entry][-1:]
        elif event == 6:
            left, project = project, project if project and turn % 2 else ProjectFile(tmp_path / f"{turn}.mocap")
            with suppress(FileError), disk_full_after(5 if turn % 3 == 0 else 10_000):
                save(document, project)
                if left not in (None, project):
                    left.path.write_bytes(b"")
            project = project if document.path == project.path else left
        else:
            recovery.write(Snapshot.of(document), project)
        forget(document) if turn % 2 else None
        for entry in document.every_entry()[turn % 3 :: 3]:
            assert_same_motion(entry.peek(), expected[entry][-1])
    document.saved_state = None
    recovery.write(Snapshot.of(document), project)
    for entry, before in zip(after_crash(recovery)[1].entries, document.entries, strict=True):
        assert_same_motion(entry.load(), expected[before][-1])
