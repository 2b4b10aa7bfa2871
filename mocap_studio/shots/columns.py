"""The headings that productions give their columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

HEADINGS = {
    "name": "Shot",
    "description": "Description",
    "reference": "Client's reference",
    "characters": "Characters",
    "performers": "Performers",
    "props": "Props",
    "interactions": "Interactions",
    "length": "Length",
    "handles": "Handles",
    "rate": "Rate",
    "volume": "Volume",
    "stage_setup": "Stage set-up",
    "marker_setup": "Marker set-up",
    "priority": "Priority",
    "blends_from": "Blends from",
    "blends_to": "Blends to",
    "minutes": "Estimated minutes",
    "notes": "Notes",
}
RESULTS = ("Capture status", "Matched takes", "Delivered as", "Checks")
"""Written on export. They are worked out anew, so an import drops them."""
SIDES = ("width", "depth", "height")
_VAGUE_NAMES = "name, filename, file, id, code, slate, action, number, no, nr"
_WORDS = {
    "name": "shot name, shot, shot id, shot code, move name, move, animation name, anim name, animation, anim, "
    f"clip name, clip, motion name, motion, shot number, shot no, shot nr, einstellung, plan, plano, {_VAGUE_NAMES}",
    "description": "description, desc, descr, shot description, action description, move description, action, "
    "summary, details, beschreibung, descripcion",
    "reference": "client reference, client ref, client id, client code, client name, client shot, client filename, "
    "customer reference, customer ref, reference, ref, ref no, asset id, referenz, kundenreferenz, referencia",
    "characters": "character, char, character name, role, figur, figuren, personnage, personaje",
    "performers": "performer, actor, talent, cast, performer name, darsteller, acteur",
    "props": "prop, props needed, weapon, requisite, requisiten, accessoire",
    "interactions": "interaction, contact, interacts, interaktion, interaktionen",
    "length": "length, duration, dur, len, shot length, est length, estimated length, est duration, "
    "estimated duration, runtime, seconds, sec, frames, frame count, time, lange, laenge, dauer, duree, duracion",
    "handles": "handle, handle length, head tail, padding, pad",
    "rate": "rate, fps, frame rate, delivery rate",
    "volume": "volume, capture volume, volume size, area, capture area, space, size, dimensions, volumen",
    "stage_setup": "stage setup, stage, set, setup, camera setup, buhne, aufbau",
    "marker_setup": "marker setup, marker set, marker configuration, marker config, marker, suit",
    "priority": "priority, prio, pri, importance, prioritat, priorite, prioridad",
    "blends_from": "blends from, blend from, from, blend in, head blend, from shot, previous, previous shot, prev, "
    "starts from, transition from",
    "blends_to": "blends to, blend to, to, blends into, blend into, blend out, tail blend, to shot, next, next shot, "
    "transition to",
    "minutes": "estimated minutes, est minutes, est min, estimated time, est time, estimate, est, capture time, "
    "shoot time, stage time, time estimate, minutes, min",
    "notes": "note, comment, remark, special instructions, notizen, bemerkung, bemerkungen, kommentar, nota",
    "width": "width, w, volume width, breite",
    "depth": "depth, d, volume depth, volume length, tiefe",
    "height": "height, h, volume height, hohe",
}
_UNITS = {
    "length": {"f": "f|fr|frames?", "s": "s|secs?|seconds?", "min": "mins?|minutes?", "ms": "ms"},
    "minutes": {"h": "h|hrs?|hours?"},
    "volume": {"cm": "cm", "mm": "mm", "ft": "ft|feet", "m": "m|metres|meters"},
}
_UNIT_AT_END = re.compile(r"\s(?:in )?(?:s|secs?|seconds|f|frames|mins?|minutes|h|hours|m|cm|mm|ft|feet)$")
_WITH_HANDLES = re.compile(r"\s(?:with|w|incl?|including) handles")


def _words(heading: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", heading.casefold()) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", bare)))


def heading_key(words: str) -> str:
    return words.replace(" ", "").removesuffix("s")


_KEYS = {field: [heading_key(words) for words in known.split(",")] for field, known in _WORDS.items()}


def spellings_of(heading: str) -> list[str]:
    """As it is, then without brackets and unit."""
    short = _WITH_HANDLES.sub("", _words(re.sub(r"[(\[].*[)\]]", "", heading, flags=re.DOTALL)))
    return (
        [heading_key(short), heading_key(_UNIT_AT_END.sub("", short))] if short else (["no"] if heading == "#" else [])
    )


def recognised(headings: Sequence[str]) -> dict[str, int]:
    """The column of each field. Of two that could be one field, the better word wins and the other is kept apart."""
    spellings = [spellings_of(heading) if len(heading) < 80 else [] for heading in headings]
    if any("width" in own for own in spellings) and not any("depth" in own for own in spellings):
        spellings = [["depth"] if "length" in own else own for own in spellings]  # of the floor, not of the action
    found: dict[str, int] = {}
    for field, keys in _KEYS.items():
        fitting = (n for key in keys for n, own in enumerate(spellings) if key in own and n not in found.values())
        if (column := next(fitting, None)) is not None:
            found[field] = column
    if "volume" in found or not {"width", "depth"} <= found.keys():
        return {field: column for field, column in found.items() if field not in SIDES}
    return found


def is_vague(heading: str) -> bool:
    """A cast list or a list of props has such a column too."""
    return any(heading_key(words) in spellings_of(heading) for words in _VAGUE_NAMES.split(","))


def unit_of(field: str, heading: str) -> str:
    """That which the heading gives to bare numbers, as in `Length (frames)`."""
    kind = "length" if field == "handles" else "volume" if field in SIDES else field
    words = _words(heading)
    unit = next((unit for unit, own in _UNITS.get(kind, {}).items() if re.search(rf"\b(?:{own})\b", words)), "")
    rate = re.search(r"(\d+(?:[.,]\d+)?)\s*fps", heading.lower())
    return f"f @ {rate[1]}" if unit == "f" and rate else unit


def includes_handles(heading: str) -> bool:
    return bool(_WITH_HANDLES.search(_words(heading)))
