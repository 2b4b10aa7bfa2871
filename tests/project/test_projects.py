import shutil
import threading
from zipfile import ZipFile

import pytest

from mocap_studio.errors import Cancelled, FileError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.project import relinking
from mocap_studio.project.file.archive import Conflict, ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.file.recovery import Recovery
from mocap_studio.project.memory import release_idle
from mocap_studio.project.opening import list_takes
from mocap_studio.project.storage import read_takes, write_project
from mocap_studio.user.preferences import Preferences
from tests.builders import assert_same_motion
from tests.projects import assert_identical, disk_full_after, forget, nudge, opened, save, write_captures


@pytest.fixture
def job(tmp_path):
    """A saved project of three takes, of which the first is edited."""
    document = opened(*write_captures(tmp_path / "job", "takes/a", "takes/b", "takes/deep/c"))
    nudge(document, document.entries[0])
    project = ProjectFile(tmp_path / "job" / "job.mocap")
    save(document, project)
    yield document, project
    project.close()


def test_a_folder_lists_in_natural_order_without_reading(tmp_path):
    write_captures(tmp_path, "take10", "Take2", "day2/x", "day10/y", "._take2", ".cache/z")
    (tmp_path / "notes.txt").write_text("")
    (tmp_path / "day2" / "loop").symlink_to(tmp_path)
    entries = opened(tmp_path, tmp_path / "Take2.bvh").entries
    assert [entry.name for entry in entries] == ["Take2", "take10", "x", "y"]
    assert all(entry.take is None for entry in entries)
    again = list_takes([tmp_path / "day2" / ".." / "take10.bvh", tmp_path / "nowhere"], ReadOptions(), entries)
    assert (again.entries, again.already_open, len(again.problems)) == ([], [entries[1]], 1)


def test_only_edited_takes_are_stored_and_none_is_read_on_opening(job):
    document, project = job
    with ZipFile(project.path) as archive:
        assert sum(name.startswith("takes/") for name in archive.namelist()) == 2
    again = ProjectFile(project.path).open()
    assert all(entry.take is None for entry in again.entries)
    assert not again.modified
    for entry, before in zip(again.entries, document.entries, strict=True):
        assert_identical(entry.load(), before.load())


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_folder_uses_its_own_takes(job, tmp_path, carry):
    carry(tmp_path / "job", tmp_path / "there")
    entry = ProjectFile(tmp_path / "there" / "job.mocap").open().entries[2]
    assert entry.source.path == tmp_path / "there/takes/deep/c.bvh"
    assert entry.load().frames == 40


def test_a_changed_source_is_reported_and_costs_no_edit(job, tmp_path):
    document, project = job
    write_captures(tmp_path / "job", "takes/b", "takes/a", frames=9)
    edited, changed, _ = ProjectFile(project.path).open().entries
    assert_identical(edited.load(), document.entries[0].load())
    assert edited.original.load().frames == 40
    with pytest.raises(FileError, match=r"b\.bvh: has changed"):
        changed.load()
    assert len(list_takes([changed.source.path], ReadOptions(), [changed]).entries) == 1


def test_a_take_whose_source_has_gone_is_saved_from_memory(job):
    document, project = job
    take = document.entries[1].load()
    for entry in document.entries:
        entry.source.path.unlink()
    [warning] = save(document, project)
    assert "c is saved only as a reference" in warning
    assert_identical(ProjectFile(project.path).open().entries[1].load(), take)


def test_relinking_one_take_finds_those_that_moved_with_it(job, tmp_path):
    shutil.move(tmp_path / "job/takes", tmp_path / "archive")
    document = ProjectFile(job[1].path).open()
    _, b, c = document.entries
    assert relinking.mark_missing(document.entries) == [b, c]
    assert not relinking.find_moved(c, tmp_path / "archive/b.bvh", document.entries)
    relinking.relink(document, relinking.find_moved(c, tmp_path / "archive/deep/c.bvh", document.entries))
    assert (b.problem, b.load().frames, document.modified) == ("", 40, True)


def test_a_save_that_fails_halfway_leaves_the_old_project_whole(job):
    document, project = job
    before, files = project.path.read_bytes(), set(project.path.parent.iterdir())
    take = nudge(document, document.entries[0])
    with disk_full_after(10), pytest.raises(FileError, match=r"job\.mocap.*disk is full"):
        save(document, project)

    def cancel(share):
        if share > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        save(document, project, progress=cancel)
    assert (project.path.read_bytes(), set(project.path.parent.iterdir())) == (before, files)
    forget(document)
    save(document, project)
    assert_identical(read_takes(project.path).takes[0], take)
    assert project.path.with_name("job.mocap.bak").read_bytes() == before


@pytest.mark.parametrize("name", ["job.mocap", "elsewhere.mocap"])
def test_a_removed_take_comes_back_after_its_project_is_saved_over(job, name):
    document, project = job
    entry, take = document.entries[0], document.entries[0].load()
    document.remove([entry])
    forget(document)
    assert entry.take is None
    for _ in range(2):
        save(document, project if name == "job.mocap" else ProjectFile(project.path.with_name(name)), overwrite=True)
    project.path.write_bytes(b"")
    forget(document)
    document.undo_list()
    assert_identical(entry.load(), take)


def test_undo_works_on_a_take_that_has_left_memory(job):
    document, _ = job
    entry = document.entries[0]
    original = read_takes(entry.source.path).takes[0]
    entry.source.path.unlink()
    forget(document)
    document.undo(entry)
    forget(document)
    assert_same_motion(entry.load(), original)


def test_two_windows_never_overwrite_each_other_silently(job):
    first, project = job
    second_project = ProjectFile(project.path)
    second = second_project.open()
    with pytest.raises(Conflict, match="another window"):
        save(second, second_project)
    with pytest.raises(Conflict, match="another window"):
        write_project([first.entries[0].load()], project.path)
    seen = first.entries[0].load()
    for _ in range(2):
        nudge(first, first.entries[0])
        save(first, project)
    with pytest.raises(Conflict, match="changed on disk"):
        save(second, second_project)
    save(second, second_project, overwrite=True)
    assert_identical(read_takes(project.path).takes[0], seen)
    assert_identical(read_takes(project.path.with_name("job.mocap.bak")).takes[0], first.entries[0].load())


def test_idle_takes_leave_memory_but_edits_only_once_they_are_on_disk(tmp_path):
    document = opened(*write_captures(tmp_path, "current", "edited", "idle", "latest"))
    current, edited, _, latest = document.entries
    for entry in document.entries:
        entry.load()
    take = nudge(document, edited)
    document.duplicate([current])
    latest.load()
    release_idle(document)
    assert all(entry.take for entry in document.entries)
    release_idle(document, 0)
    assert [entry.name for entry in document.entries if entry.take is None] == ["idle"]
    assert edited.original.take is not None
    Recovery().write(Snapshot.of(document))
    release_idle(document, 0)
    assert (edited.take, edited.original.take) == (None, None)
    assert_identical(edited.load(), take)


def test_windows_keep_each_others_preferences():
    def write(window):
        for number in range(5):
            Preferences().set(f"{window}{number}", [number])

    threads = [threading.Thread(target=write, args=(window,)) for window in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all(Preferences().get(f"{window}{n}", []) == [n] for window in "ab" for n in range(5))
    assert Preferences().get("a0", "text") == "text"


@pytest.mark.parametrize("content", [b"\xff{", b"[1]", b'{"version": 1, "values": 3}'])
def test_damaged_preferences_start_afresh(content):
    Preferences().path.write_bytes(content)
    assert Preferences().get("theme", "dark") == "dark"
    Preferences().set("theme", "light")
    assert Preferences().get("theme", "dark") == "light"


def test_preferences_that_cannot_be_written_last_for_the_run(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("MOCAP_STUDIO_HOME", str(tmp_path / "file" / "home"))
    preferences = Preferences()
    preferences.set("theme", "light")
    assert preferences.get("theme", "dark") == "light"
