"""What an operation is, and what it returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Flag, auto
from typing import ClassVar

from mocap_studio.algorithms.measure.movement import Movement
from mocap_studio.algorithms.root_motion.trajectory import RootTrajectory
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.progress import Progress


class Scope(Flag):
    """The parts of a selection that an operation heeds."""

    NONE = 0
    JOINTS = auto()
    CHANNELS = auto()
    RANGE = auto()
    FEATHER = auto()
    LAYER = auto()
    MARKERS = auto()
    """Markers and scalar channels."""
    ALL = JOINTS | CHANNELS | RANGE | FEATHER
    """Of the capture."""


@dataclass(frozen=True)
class Alternative:
    """Other settings that are worth a try."""

    label: str
    operation: Operation


@dataclass(frozen=True, eq=False)
class Result:
    take: Take
    """The edited take: the input itself when nothing changed, or when the result is `pieces`."""
    summary: str = ""
    """What was done, in a sentence or two."""
    warnings: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    pieces: tuple[Take, ...] = ()
    """New takes, which are added beside the input."""
    source_frames: Array | None = None
    """Where time changed: for each new frame, its time in the input in frames, or NaN for an invented one."""
    kept: tuple[Span, ...] = ()
    """Where the result is plain cuts of the input: their spans. The preview then shows them on the input."""
    resolved: Operation | None = None
    """The operation with its automatic choices filled in, for the history."""
    course: RootTrajectory | None = None
    """Where the take is a loop: how each lap follows from the one before. Its preview then plays endlessly."""
    movement: Movement | None = None
    """Filled in by `run`."""
    follow_ups: tuple[Alternative, ...] = ()
    """What to do next, once this edit is applied. Filled in by `run`."""
    label: str = ""
    """The operation's, for Undo. Filled in by `run`."""
    tells_movement: bool = True
    """False where that the body did not move is beside the point, as of a trim or a note. Filled in by `run`."""

    @property
    def takes(self) -> tuple[Take, ...]:
        return self.pieces or (self.take,)

    @property
    def report(self) -> str:
        return " ".join(filter(None, [self.summary, str(self.movement or "") * self.tells_movement]))


@dataclass(frozen=True)
class Operation(ABC):
    """A frozen dataclass of `parameter` fields. The docstring is the help: a summary line, then any detail."""

    name: ClassVar[str]
    """On the command line."""
    label: ClassVar[str]
    """In menus."""
    group: ClassVar[str]
    """The menu that lists it."""
    menu_section: ClassVar[tuple[int, int] | None] = None
    """The section of that menu, and the place in the section. Without one, it is listed last."""
    scope: ClassVar[Scope] = Scope.ALL
    shortcut: ClassVar[str] = ""
    icon: ClassVar[str] = ""
    """A Material Design Icons name. An operation that has one is on the toolbar."""
    marker_toolbar: ClassVar[tuple[int, str] | None] = None
    """Its place and icon on the toolbar of a take of markers alone."""
    bakes: ClassVar[bool] = False
    """Baking keyed curves is its purpose, so that needs no warning."""
    makes_takes: ClassVar[bool] = False
    """Its results are new takes, beside the input."""
    keeps_capture: ClassVar[bool] = False
    """It only says something about a take, or copies parts out of it: what it gives is still as captured."""
    reframes: ClassVar[bool] = False
    """It changes the time, place, space, names or skeleton that later steps go by. `restore` does not take it back."""
    revises: ClassVar[bool] = False
    """It edits the history, and is no step of it."""
    immediate: ClassVar[bool] = False
    """Its key applies it at once, with no preview."""
    sweeping: ClassVar[bool] = False
    """It is meant for the whole body: a joint that the user was only led to does not confine it."""
    remembered: ClassVar[bool] = True
    """The panel opens with the settings that it had last time."""
    by_hand: ClassVar[bool] = False
    """Its parameters come from a gesture, so no menu lists it."""
    guarded: ClassVar[bool] = False
    """It sees to it itself that it adds no shake, so its result is not searched for new pops."""
    keeps_holds: ClassVar[bool] = False
    """It cleans, so a prop or a partner's hand that it pulls out of a hand is put back."""
    moves_pose_off_markers: ClassVar[bool] = False
    """It poses the joints and leaves the markers, on purpose: their distance from the bones is then no fault."""
    relabels_markers: ClassVar[bool] = False
    """It changes which marker is which, though its scope has no markers: solving again is then offered."""
    shows_contacts: ClassVar[bool] = False
    """The window shows the contacts with its preview."""
    shows_capsules: ClassVar[bool] = False
    """The window shows the capsules with its preview, on only those meshes that they are fitted to."""
    pose_implies: ClassVar[dict[str, str] | None] = None
    """Set if `pose` names a library pose, which `data` then holds: the other values that naming one implies."""

    def __post_init__(self) -> None:
        for parameter in parameters_of(type(self)):
            object.__setattr__(self, parameter.name, parameter.checked(getattr(self, parameter.name)))

    @classmethod
    def opening_on(cls, take: Take) -> Operation:
        """The settings that the panel opens with, where it remembers none."""
        return cls()

    @classmethod
    def unsuited(cls, take: Take) -> set[str]:
        """The parameters that can do nothing for this take. The panel leaves them out."""
        return set()

    @property
    def is_verdict(self) -> bool:
        """Whether it says that someone has seen this take and lets it pass, which no recipe may."""
        return False

    def is_quick(self, take: Take, selection: Selection) -> bool:
        """Whether a drag may wait for it. If not, the drag is worked out in the background."""
        return True

    @abstractmethod
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        """Pure: the same input gives the same result. Raises `MocapError` for what cannot be done."""
