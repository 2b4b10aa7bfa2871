"""Which joints of a hand are the knuckles of which finger."""

from __future__ import annotations

from mocap_studio.algorithms.body import Limb
from mocap_studio.model.names import words
from mocap_studio.model.skeleton import Skeleton

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_SYNONYMS = {"mid": "middle", "little": "pinky", "pinkie": "pinky", "small": "pinky", "pointer": "index"}
_IN_THE_PALM = {"in", "inhand", "metacarpal", "meta", "carpal", "palm"}
_NO_KNUCKLE = {"end", "nub", "tip", "site", "ik", "ctrl", "mch"}


def fingers(skeleton: Skeleton, arm: Limb) -> dict[str, list[int]]:
    """Up to three joints of each finger, from its first knuckle outwards."""
    found: dict[str, list[int]] = {}
    for joint in arm.digits:
        parts = words(name := skeleton.names[joint])
        finger = _finger(parts)
        if finger is None or name.startswith("__") or _NO_KNUCKLE.intersection(parts):
            continue
        if finger != "thumb" and _IN_THE_PALM.intersection(parts):
            continue
        line = found.setdefault(finger, [])
        if not line or line[-1] in skeleton.lineage(joint):
            line.append(joint)
    for line in found.values():
        numbered = [any(word.isdigit() for word in words(skeleton.names[joint])) for joint in line]
        if len(line) > 3 and not numbered[0] and numbered[1]:  # such as Ring, which is in the palm, before Ring1
            del line[0]
    return {finger: line[:3] for finger, line in found.items()}


def _finger(parts: list[str]) -> str | None:
    for word, following in zip(parts, [*parts[1:], ""]):
        if word == "finger" and following[:1] in tuple("01234"):  # Biped: Finger0 is the thumb, Finger11 on the index
            return FINGERS[int(following[0])]
        for bare in (word, word[1:] if word[0] in "lr" else ""):
            if (finger := _SYNONYMS.get(bare, bare)) in FINGERS:
                return finger
    return None
