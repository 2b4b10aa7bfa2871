"""The library with 10,000 takes, beside a plain scan of their descriptions: `python -m benchmarks.library [FOLDER]`.

With a folder of captures, it measures instead how often search by example finds the kind that a file's name states.
"""

import json
import random
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from mocap_studio.demo.walk import clean_walk
from mocap_studio.library import Library
from mocap_studio.library.features import motions_of
from mocap_studio.library.index import Index

TAKES = 10_000
MOVES = ["walk", "run", "jump", "fight", "idle", "climb", "dance", "fall", "sneak", "throw", "crawl", "turn"]
MANNERS = ["fast", "slow", "tired", "angry", "limping", "happy", "careful"]
SEARCHES = ["walk", "w", "sneak tired", "performer:anna tag:fight", "take", "nothing"]
KINDS = {
    "walk": ("walk", "turn", "stop"),
    "run": ("run",),
    "cartwheel": ("cartwheel",),
    "boxing": ("boxing",),
    "dance": ("dance", "samba", "pirouette", "daz"),
    "jump": ("jump",),
}


def timed(work, repeats=1):
    """Milliseconds of processor time."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(1000 * (time.process_time() - began))
    return median(times)


def fill(share):
    """A search by words opens no take, so the takes' files are empty."""
    pick = random.Random(0).choice
    for number in range(TAKES):
        (day := share / f"day{number // 100}").mkdir(parents=True, exist_ok=True)
        (file := day / f"{pick(MOVES)}_{pick(MANNERS)}_{number}.bvh").touch()
        about = {
            "description": f"A take with a {pick(MANNERS)} {pick(MOVES)} that ends in a {pick(MOVES)}.",
            "tags": [pick(MOVES), pick(MANNERS)],
            "performer": pick(["Anna", "Ben", "Chloé", "Dev"]),
        }
        Path(f"{file}.about.json").write_text(json.dumps(about))


def plain_scan(share, text):
    words = [word.rpartition(":")[2] for word in text.split()]
    texts = ((file, (file.name + file.read_text()).lower()) for file in share.rglob("*.about.json"))
    return [file for file, said in texts if all(word in said for word in words)]


def speeds(library, share):
    fill(share)
    library.add(share)
    print(f"listing {TAKES:,} takes: {timed(lambda: library.refresh(quick=True)):.0f} ms")
    print(f"again, with nothing changed: {timed(lambda: library.refresh(quick=True)):.0f} ms")
    for text in SEARCHES:
        ours = timed(lambda text=text: (library.search(text), library.count(text)), 5)
        theirs = timed(lambda text=text: plain_scan(share, text))
        print(f"{text!r}: {library.count(text):,} found in {ours:.1f} ms; scan {theirs:.0f} ms, {theirs / ours:.0f}x")
    take = clean_walk(10, 30)
    motion = motions_of(take)[0].tobytes()
    Index(library.index).write(lambda db: db.execute("INSERT INTO motions SELECT row, ? FROM takes", [motion]))
    print(f"a 2 s example among takes of 10 s: {timed(lambda: library.like(take, (0, 60))):.0f} ms")


def kind_of(record):
    return next((kind for kind, words in KINDS.items() if any(word in record.name for word in words)), None)


def likeness(library, folder):
    library.add(folder)
    print(f"indexing: {timed(library.refresh) / library.count():.0f} ms a take")
    ranks = defaultdict(list)
    others = "-resaved"  # a copy would be found too easily
    for record in filter(kind_of, library.search(others, None)):
        take = library.load(record)
        for middle in (take.frames * quarter // 4 for quarter in (1, 2, 3)):
            span = max(0, middle - round(take.fps)), min(take.frames - 1, middle + round(take.fps))
            kinds = [
                kind_of(match.record) for match in library.like(take, span, TAKES, others) if match.record != record
            ]
            ranks[kind_of(record)].append([*kinds, kind_of(record)].index(kind_of(record)))
    for kind, places in ranks.items():
        first, early = places.count(0), sum(place < 3 for place in places)
        print(f"{kind}: of {len(places)} examples, {first} find their kind first, {early} within three")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(Path(scratch, "library.sqlite"))
        likeness(library, Path(sys.argv[1])) if sys.argv[1:] else speeds(library, Path(scratch, "share"))
