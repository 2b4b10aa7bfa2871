"""What a client has ordered, as a small TOML file."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import tomli_w

from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.formats import naming
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.formats.base import RATE_LIMITS
from mocap_studio.formats.client_file import copies
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.quoted import unquoted
from mocap_studio.maths.euler import ORDERS
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.review.detectors.registry import kinds
from mocap_studio.review.findings import Finding

STAGES = ("cleaned", "original", "markers")
T_POSES = ("keep", "add", "remove")
ALLOWED = {"none": (), "notes": ("note",), "warnings": ("note", "warning"), "any": ("note", "warning", "error")}
"""The severities that each word lets through."""
USUAL_LIMIT = "warnings"
NUMBERS = {"fps": RATE_LIMITS, "handles": (0, 3600), "tolerance": (0, 1000)}
NUMBERS |= {"loop_seam": (0, 1000), "ik_bones": (0, 1000), "joint_axes": (0, 180)}
"""The limits of each setting that is a number."""
_MOST_BYTES = 1 << 20


@dataclass(frozen=True)
class Spec:
    """What is empty or None is left to the preset, or else as the take has it. A bad value is refused at once."""

    name: str = ""
    preset: str = ""
    format: str = ""
    fps: float | None = None
    units: str = ""
    up: str = ""
    order: str = ""
    skeleton: str = ""
    """A file whose joints' names and hierarchy every take must have."""
    into: str = ""
    """A binary FBX or glTF file whose copies get the motion, or "character" for each take's own."""
    naming: str = "{take}"
    handles: float | None = None
    """Seconds before and after each named range, which is then delivered as a clip."""
    t_pose: str = "keep"
    stages: tuple[str, ...] = ("cleaned",)
    marker_format: str = "C3D"
    tolerance: float = 0.01
    """Centimetres by which a file, read back, may differ from the edited take."""
    approved_only: bool = False
    rename: Mapping[str, str] = field(default_factory=dict)
    """The client's name for a joint, by ours."""
    limits: Mapping[str, float | str] = field(default_factory=dict)
    """By kind of finding: the largest size that passes, or a word of `ALLOWED`."""
    root_bone: str = ""
    """The bone that must carry the travel."""
    loop_seam: float | None = None
    """Centimetres by which a loop's ends may differ."""
    ik_bones: float | None = None
    """Centimetres by which an IK bone may be off its foot or hand."""
    joint_axes: float | None = None
    """Degrees by which a joint's axes may differ from those of `skeleton`, or of `into`."""
    events: tuple[str, ...] = ()
    """Labels that every file must have."""

    def __post_init__(self) -> None:
        for key in ("name", "preset", "format", "skeleton", "into", "naming", "marker_format", "root_bone"):
            _need(key, getattr(self, key), str, "text in quotes")
        for key, known in {"units": CM_PER_UNIT, "up": ("y", "z"), "order": ORDERS}.items():
            if getattr(self, key) != "":
                _one_of(key, getattr(self, key), known)
        for key, bounds in NUMBERS.items():
            if getattr(self, key) is not None:
                _number(key, getattr(self, key), *bounds)
        _one_of("t_pose", self.t_pose, T_POSES)
        _need("approved_only", self.approved_only, bool, "true or false")
        self._check_collections()
        example = naming.filled(naming.with_fields(self.naming, naming.EXAMPLE_FIELDS), "take", 1)
        if naming.safe_name(example) != example:
            raise MocapError(f'naming must give the name of a file, such as "{{take}}_v1", not "{self.naming}".')

    def _check_collections(self) -> None:
        _need("stages", self.stages, tuple, 'a list, such as ["cleaned", "original"]')
        for stage in self.stages:
            _one_of("A stage", stage, STAGES)
        if "cleaned" not in self.stages:
            raise MocapError("stages must include cleaned.")
        _need("events", self.events, tuple, 'a list, such as ["Footstep"]')
        for label in self.events:
            _need("An event", label, str, "its label, in quotes")
        _need("rename", self.rename, Mapping, "a table, [rename]")
        for old, new in self.rename.items():
            if not (isinstance(new, str) and new.strip() and new.isprintable()):
                raise MocapError(f"rename.{old} must be the joint's new name, in quotes.")
        _need("limits", self.limits, Mapping, "a table, [limits]")
        for kind, limit in self.limits.items():
            _one_of("A kind of finding", kind, kinds())
            if isinstance(limit, str):
                _one_of(f"limits.{kind}", limit, ("a size", *ALLOWED) if limit not in ALLOWED else ALLOWED)
            if limit not in tuple(ALLOWED):
                _number(f"limits.{kind}", limit, 0, 1e6)

    def allows(self, finding: Finding) -> bool:
        limit = self.limits.get(finding.kind, USUAL_LIMIT)
        if isinstance(limit, str):
            return finding.severity in ALLOWED[limit]
        # What has no size, as markers that are missing at an end, cannot be shown to be within one.
        return finding.size <= limit and (finding.size > 0 or finding.severity == "note")

    def as_toml(self) -> str:
        """Only what differs from the defaults."""
        usual = vars(Spec())
        return tomli_w.dumps({key: value for key, value in vars(self).items() if value != usual[key]})


def parse_spec(text: str, folder: Path = Path()) -> Spec:
    """folder: where the files that it names are looked for."""
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise MocapError(f"is not valid TOML: {error}.") from error
    keys = [declared.name for declared in fields(Spec)]
    for key, value in values.items():
        if key not in keys:
            hint = did_you_mean(key, keys) or f" There are: {', '.join(keys)}."
            raise MocapError(f"{key} is no setting of a spec.{hint}")
        if isinstance(value, list):
            values[key] = tuple(value)
        elif key in (*NUMBERS, "approved_only"):
            values[key] = unquoted(value)
        elif key == "limits" and isinstance(value, dict):
            values[key] = {kind: unquoted(limit) for kind, limit in value.items()}
        elif isinstance(value, str) and key in ("units", "up", "order"):
            values[key] = value.upper() if key == "order" else value.lower()
        elif value and isinstance(value, str) and (key == "skeleton" or (key == "preset" and value.endswith(".toml"))):
            values[key] = str(folder / value)
        elif key == "into" and isinstance(value, str):
            values[key] = copies.located(value, folder)
    return Spec(**values)


def load_spec(path: Path) -> Spec:
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            raise MocapError("is no spec, which is a small TOML file." if path.exists() else "there is no such file.")
        return parse_spec(decoded(path.read_bytes()), path.absolute().parent)
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except MocapError as error:
        raise FileError(path, str(error)) from error


def save_spec(spec: Spec, path: Path) -> None:
    """A file in or below the spec's folder is named from there, so that the two can travel together."""
    skeleton, into = (file.removeprefix(f"{path.absolute().parent}{os.sep}") for file in (spec.skeleton, spec.into))
    with atomic_write(path) as stream:
        stream.write(replace(spec, skeleton=skeleton, into=into).as_toml().encode("utf-8", "replace"))


def _need(key: str, value: object, kind: type, words: str) -> None:
    if not isinstance(value, kind):
        raise MocapError(f"{key} must be {words}, not {value}.")


def _one_of(key: str, value: object, known: Collection[str]) -> None:
    if value not in tuple(known):
        raise MocapError(f"{key} must be one of {', '.join(known)}, not {value}.{did_you_mean(str(value), known)}")


def _number(key: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise MocapError(f"{key} must be a number from {low:g} to {high:g}, not {value}.")
