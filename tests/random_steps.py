"""Random settings and selections for any registered operation, drawn from its declaration."""

from mocap_studio.algorithms.body.saved_pose import pose_text
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.operations.core.registry import operations
from mocap_studio.operations.core.steps import from_values, selectors_of
from tests.characters import CHARACTER

FRAMES = {"at", "first", "last", "leave", "enter", "in", "out", "frame", "trusted", "dabs", "about-frame"}
NAMES = ("A", "Größe 2", "手", "a:b", "x.y", "50% <b>", "L*", "it's, so", " ")
NEEDED = {
    "paste": lambda r, take: {"curves": [str(r.choice(list(take.curves)))], "values": [r.gauss(0, 9), 2, 3]},
    "swap-buffer": lambda r, take: {"curves": [str(r.choice(list(take.curves)))], "values": [r.gauss(0, 9), 2, 3]},
    "paste-keys": lambda r, take: {"curves": [str(r.choice(list(take.curves)))], "counts": 1, "keys": "0,0.2,0,0,0"},
    "swap-buffer-keys": lambda r, take: {
        "curves": [str(r.choice(list(take.curves)))],
        "counts": 1,
        "keys": "0,0.2,0,0,0",
    },
    "apply-pose": lambda r, take: {"data": _pose(r, take)},
    "solve-shapes": lambda r, take: {"shapes": [f"{name}@{r.randrange(take.frames)}" for name in "ab"]},
    "map-markers": lambda r, take: {"names": [f"{name}=left-heel" for name in take.markers[:1]]},
    "set-role": lambda r, take: {"role": r.choice(["left-toe", "head", "hips", "right-hand"])},
    "rename-joints": lambda r, take: {"find": r.choice(["Left", "Arm", "e"]), "to": r.choice(NAMES)},
    "remove-range": lambda r, take: {"name": r.choice(take.ranges).name} if take.ranges else {},
    "remove-note": lambda r, take: {"text": r.choice(take.notes).text} if take.notes else {},
    "accept": lambda r, take: {"kind": r.choice(["pop", "jitter"]), "target": "Head"},
    "unaccept": lambda r, take: {"kind": r.choice(["pop", "jitter"]), "target": "Head"},
    "attach-character": lambda r, take: {"file": CHARACTER},
    "attach-set": lambda r, take: {"file": CHARACTER},
}
"""Values with a grammar of their own, which a declaration does not tell."""


def random_step(random, name, take, others):
    """An operation and a selection. Raises `MocapError` for settings that do not go together."""
    declaration = operations()[name]
    values = _selection(random, take, {selector.key for selector in selectors_of(declaration)})
    for parameter in parameters_of(declaration):
        wanted = parameter.kind is OtherTake or parameter.playhead or parameter.default in ("", 0)
        if random.random() < (0.8 if wanted else 0.4):
            drawn = [_value(random, parameter, take, others) for _ in range(random.randint(1, 2))]
            if None not in drawn:
                values[parameter.key] = drawn if parameter.many else drawn[0]
    return from_values(name, values | (NEEDED[name](random, take) if name in NEEDED else {}))


def _pose(random, take):
    return pose_text(take, _frame(random, take), range(len(take.skeleton))) if len(take.skeleton) else ""


def _some(random, items):
    return random.sample(list(items), min(len(items), random.choice([1, 1, 1, 2, 2, 5])))


def _frame(random, take):
    return random.choice([0, take.frames - 1]) if random.random() < 0.2 else random.randrange(take.frames)


def _selection(random, take, keys):
    start, end = sorted(_frame(random, take) for _ in range(2))
    parts = [
        (0.6, {"start": start, "end": end}),
        (0.6, {"joints": _some(random, take.skeleton.names or take.markers)}),
        (0.2 if "joints" in keys else 0.8, {"markers": _some(random, take.markers)}),
        (0.15, {"channels": _some(random, ["rx", "ry", "rz", "ty", *map(str, take.keys)])}),
        (0.3, {"feather": random.choice([0, 0.05, 3])}),
        (0.6, {"layer": random.choice(take.layers).name if take.layers else None}),
    ]
    return {key: value for odds, part in parts if random.random() < odds for key, value in part.items() if key in keys}


def _value(random, parameter, take, others):
    """None leaves the default."""
    if parameter.choices or parameter.kind is bool:
        return random.choice(parameter.choices or (True, False))
    if parameter.kind is OtherTake:
        return random.choice(others)
    if parameter.kind is str:
        return _text(random, parameter, take)
    if parameter.key in FRAMES or parameter.playhead:
        return _frame(random, take)
    return _number(random, parameter)


def _text(random, parameter, take):
    if parameter.curve:
        frames = sorted({_frame(random, take) for _ in range(3)})
        return ",".join(f"{frame}:{random.uniform(0.3, 1):.2f}" for frame in frames)
    if parameter.marker:
        return random.choice(("", *take.markers))
    if parameter.joint or parameter.key in ("pin", "mask", "tight", "match"):
        return random.choice(take.skeleton.names or [None])
    return random.choice(NAMES) if parameter.key in ("name", "called", "text", "note", "to") else None


def _number(random, parameter):
    """Small, so that takes stay small: near the default, or at a limit that is near."""
    size = 120 if parameter.key == "fps" else abs(parameter.default or 0) * 2 if not parameter.many else 0
    size = size or (3 if parameter.unit == "s" or parameter.kind is int else 20)
    low = -size if parameter.low is None else max(parameter.low, -size)
    high = max(low, size if parameter.high is None else min(parameter.high, size))
    if parameter.key in ("speed", "fps"):
        low = high / 8
    number = random.choice([low, high]) if random.random() < 0.2 else random.uniform(low, high)
    return round(number) if parameter.kind is int else number
