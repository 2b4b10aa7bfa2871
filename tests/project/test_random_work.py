"""A long day of random work on one project, beside a model made of plain lists.

More seeds: `MOCAP_STUDIO_SEEDS="2 3 4" pytest tests/project/test_random_work.py`.
"""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.demo.markers import worn_markers
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.model.media import Media, Reference
from mocap_studio.model.pose import world_pose
from mocap_studio.operations.core.registry import operations
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.steps import to_text
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile
from tests.builders import do, frozen, keyed_and_layered, swaying_take, with_recordings
from tests.faces import with_a_face
from tests.projects import assert_identical, opened, save
from tests.random_steps import NAMES, random_step

ACTIONS = 1000
ODDS = {"operate": 60, "undo": 12, "redo": 6, "save": 1, "reopen": 1.5, "leave_memory": 3}
ODDS |= {"add": 3, "open_file": 1, "duplicate": 1, "remove": 1, "rename": 2, "undo_list": 3, "redo_list": 1}
MEDIA = Media(Reference("/a.mp4", 0.0), Reference("/a.wav", 0.0))
MOST_TAKES = 8
MOST_FRAMES = 250


@dataclass(eq=False)
class Timeline:
    """Every state of one take, whole."""

    first_original: object
    done: list
    undone: list = field(default_factory=list)
    captures: list = field(default_factory=list)
    """For each replacement of the source, the state that it made and the capture that it put beneath."""

    @property
    def original(self):
        standing = [capture for state, capture in self.captures if any(state is done for done in self.done)]
        return standing[-1] if standing else self.first_original


class Work:
    """Does each action to a document and to the model. An action returns whether there was something to do."""

    def __init__(self, random, folder):
        self.random, self.folder = random, folder
        self.document, self.project = Document(), ProjectFile(folder / "day.mocap")
        self.rows, self.lists_done, self.lists_undone = [], [], []
        """A row is a name and a timeline."""
        self.saved, self.deck, self.applied = None, [], set()
        walk = do(clean_walk(seconds=2.5), "resample fps=30").take
        self.stock = [
            replace(walk, name="walk"),
            replace(keyed_and_layered(with_recordings(walk)), name="layered"),
            replace(do(do(walk, "reduce tolerance=1").take, "convert-space units=m up=z").take, name="keyed"),
            replace(do(worn_markers(walk), "cut-markers markers=LKNE start=30 end=36").take, name="markers"),
            replace(frozen(do(demo_take(), "trim start=140 end=310").take, (60, 63)), name="faulty", media=MEDIA),
            replace(with_a_face(walk), name="face"),
            replace(do(walk, "add-clip take=walk", walk=walk).takes[0], name="sequence"),
        ]
        for take in self.stock:
            self.add(take)
        self.open_file()

    def next_action(self):
        if self.lists_undone and self.random.random() < 0.3:
            return "redo_list"
        return "remove" if len(self.rows) > MOST_TAKES else self.random.choices(list(ODDS), ODDS.values())[0]

    def operate(self):
        """Operations are dealt from a shuffled deck, so that each has its turn, on the first take that suits."""
        self.deck = self.deck or self.random.sample(list(operations()), len(operations()))
        name = self.deck.pop()
        for place in self.random.sample(range(len(self.rows)), len(self.rows)):
            before = self.document.entries[place].load()
            if before.sequence and "clip" not in name and self.random.random() < 0.7:
                continue  # each such edit adds a baked copy, and those would crowd out all else
            result = self._result(name, before)
            if result is None or result.takes == (before,) or len(result.pieces) > 3:
                continue
            if max(take.frames for take in result.takes) > MOST_FRAMES:
                continue
            self.document.commit(self.document.entries[place], result)
            if result.pieces:
                self._insert(place + 1, [(take.name, _fresh(take)) for take in result.pieces])
            elif before.sequence and not result.take.sequence and not operations()[name].revises:
                self._insert(place + 1, [(f"{before.name} baked", _fresh(result.take))])
            else:
                timeline = self.rows[place][1]
                timeline.done, timeline.undone, self.lists_undone = [*timeline.done, result.take], [], []
                if name == "replace-source":
                    timeline.captures.append((result.take, result.take.origin.load()))
            self.applied.add(name)
            return True
        return False

    def _result(self, name, take):
        step = name
        try:
            others = [entry.load() for entry in self.random.choices(self.document.entries, k=2)]
            operation, selection = random_step(self.random, name, take, others)
            step = to_text(operation, selection)
            result = run(operation, take, selection)
            for edited in result.takes:
                assert all(np.isfinite(edited.curves[channel]).all() for channel in edited.skeleton.channels)
                assert not len(edited.skeleton) or np.isfinite(world_pose(edited).positions).all()
        except MocapError:
            return None
        except Exception as error:
            error.add_note(f"{step[:300]} on {take}, after {[done.operation for done in take.history]}")
            raise
        return result

    def undo(self):
        return self._travel(self.document.undo, lambda line: line.done[1:], lambda t: t.undone.append(t.done.pop()))

    def redo(self):
        return self._travel(self.document.redo, lambda line: line.undone, lambda t: t.done.append(t.undone.pop()))

    def _travel(self, in_document, steps, in_model):
        places = [place for place, (_, timeline) in enumerate(self.rows) if steps(timeline)]
        if places:
            place = self.random.choice(places)
            in_document(self.document.entries[place])
            in_model(self.rows[place][1])
            _assert_holds(self.document.entries[place], *self.rows[place])
        return bool(places)

    def add(self, take=None):
        take = take or self.random.choice(self.stock)
        self.document.add([Entry.holding(take)])
        return self._insert(len(self.rows), [(take.name, _fresh(take))])

    def open_file(self):
        """A take that the project only refers to, until it is edited."""
        seed = self.random.randrange(10**9)
        path = self.folder / f"capture {seed}.bvh"
        registry.write(self.stock[0] if seed % 2 else swaying_take(60, 30, seed=seed), path)
        self.document.add(opened(path).entries)
        return self._insert(len(self.rows), [(path.stem, _fresh(registry.read(path).takes[0]))])

    def duplicate(self):
        place = self.random.randrange(len(self.rows))
        name, timeline = self.rows[place]
        self.document.duplicate([self.document.entries[place]])
        return self._insert(place + 1, [(f"{name} copy", Timeline(timeline.original, timeline.done[-1:]))])

    def remove(self):
        """One of the commonest kind, so that the project stays varied."""
        if len(self.rows) < MOST_TAKES - 1:
            return False
        takes = [timeline.done[-1] for _, timeline in self.rows]
        kinds = [(bool(take.skeleton.joints), len(take.markers) // 20, bool(take.sequence)) for take in takes]
        [place] = self.random.choices(range(len(kinds)), [kinds.count(kind) ** 3 - 0.9 for kind in kinds])
        self.document.remove([self.document.entries[place]])
        return self._list(self.rows[:place] + self.rows[place + 1 :])

    def rename(self):
        place, name = self.random.randrange(len(self.rows)), self.random.choice(NAMES[:-1])
        if name in dict(self.rows):
            return False
        self.document.rename(self.document.entries[place], name)
        return self._list([(name, row[1]) if row is self.rows[place] else row for row in self.rows])

    def undo_list(self):
        if not self.lists_done:
            return False
        self.document.undo_list()
        self.lists_undone.append(self.rows)
        self.rows = self.lists_done.pop()
        return True

    def redo_list(self):
        if not self.lists_undone:
            return False
        self.document.redo_list()
        self.lists_done.append(self.rows)
        self.rows = self.lists_undone.pop()
        return True

    def _insert(self, place, rows):
        taken, named = set(dict(self.rows)), []
        for stem, timeline in rows:
            name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem} {n}") not in taken)
            taken.add(name)
            named.append((name, timeline))
        return self._list(self.rows[:place] + named + self.rows[place:])

    def _list(self, rows):
        self.lists_done += [self.rows] if self.rows else []
        self.rows, self.lists_undone = rows, []
        return True

    def leave_memory(self):
        entry = self.random.choice(self.document.every_entry())
        for slot in entry.slots:
            slot.release()
        entry.drop_stale_copy()
        return True

    def save(self):
        assert save(self.document, self.project) == ()
        assert not self.document.modified
        self.saved = [(name, timeline.original, timeline.done[-1]) for name, timeline in self.rows]
        return True

    def reopen(self):
        """Mostly after saving. Otherwise the work since the last save is given up."""
        self.check()
        if self.saved is None or self.random.random() < 0.8:
            self.save()
        self.project.close()
        self.project = ProjectFile(self.project.path)
        self.document = self.project.open()
        self.rows = [(name, Timeline(original, [present])) for name, original, present in self.saved]
        self.lists_done, self.lists_undone = [], []
        self.check()
        return True

    def check(self):
        for entry, row in zip(self.document.entries, self.rows, strict=True):
            _assert_holds(entry, *row)


def _fresh(take):
    original = replace(take, capture_frames=None)
    return Timeline(original, [original])


def _assert_holds(entry, name, timeline):
    assert entry.name == name
    for found, expected in ((entry.peek(), timeline.done[-1]), (entry.original.peek(), timeline.original)):
        assert_identical(replace(found, name="", id=""), replace(expected, name="", id=""), name)


@pytest.mark.parametrize("seed", os.environ.get("MOCAP_STUDIO_SEEDS", "1").split())
def test_a_thousand_random_actions_end_with_the_expected_data(tmp_path, seed):
    work, done = Work(Random(int(seed)), tmp_path), Counter()
    while done.total() < ACTIONS:
        action = work.next_action()
        done[action] += getattr(work, action)()
    work.save()
    work.reopen()
    work.project.close()
    print(dict(done), f"{len(work.applied)} operations; never applied:", *sorted(operations().keys() - work.applied))
    assert all(done[action] for action in ODDS)
    assert len(work.applied) > 0.7 * len(operations())
