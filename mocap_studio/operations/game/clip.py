"""A clip's name, reference pose and bones."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.model.game_clip import AdditiveReference
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.game.base import GameOperation
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

_IF_ADDITIVE = ("additive", (True,))
_SETTINGS = {"name": "its name", "additive": "its reference pose", "bones": "its set of bones"}


@dataclass(frozen=True)
class ClipSettings(GameOperation):
    """Name the clip, mark it as additive, or limit it to some bones.

    The settings replace the clip's earlier ones. An additive clip is written as full poses: the engine subtracts the
    reference pose.
    """

    name = "clip"
    label = "Clip settings"
    menu_section = (2, 0)
    remembered = False

    name_: str = parameter("", "The clip's name in the file. Default: the take's.")
    additive: bool = parameter(False, "An engine adds it to other clips.")
    reference: str = parameter(
        "", "The name of the clip that has the reference pose. Default: this one.", when=_IF_ADDITIVE
    )
    reference_frame: int = parameter(0, "The reference pose's frame in that clip.", low=0, when=_IF_ADDITIVE)
    bones: tuple[str, ...] = parameter((), "The only joints that move: names, or patterns such as Left*. Default: all.")
    below: bool = parameter(True, "Also all the joints below those.", label="And all below")

    @classmethod
    def opening_on(cls, take: Take) -> ClipSettings:
        """The clip's present settings, with whole branches named by their tops."""
        game, skeleton, reference = take.game, take.skeleton, take.game.additive or AdditiveReference()
        moving = {skeleton.index(name) for name in game.bones}
        below = all(moving.issuperset(skeleton.children[joint]) for joint in moving)
        named = (joint for joint in sorted(moving) if not (below and skeleton.parents[joint] in moving))
        bones = tuple(skeleton.names[joint] for joint in named)
        return cls(game.name, game.additive is not None, reference.clip, reference.frame, bones, below)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        name, reference = self.name_.strip(), self.reference.strip()
        if reference == (name or take.name):
            reference = ""
        if not reference:
            take.check_frame(self.reference_frame, "reference-frame")
        additive = AdditiveReference(reference, self.reference_frame) if self.additive else None
        game = replace(take.game, name=name, additive=additive, bones=self._bones(take))
        summary = f"The clip is {name or take.name}"
        if additive:
            summary += f", additive on frame {additive.frame} of {additive.clip or 'itself'}"
        if game.bones:
            summary += f", and moves {plural(len(game.bones), 'joint')} of {len(take.skeleton)}"
        unused = not additive and bool(reference or self.reference_frame)
        warnings = ("The reference pose is unused, as the clip is not additive.",) * unused
        if undone := [words for key, words in _SETTINGS.items() if getattr(take.game, key) and not getattr(game, key)]:
            warnings += (f"The clip loses {' and '.join(undone)}.",)
        return Result(take if game == take.game else replace(take, game=game), f"{summary}.", warnings)

    def _bones(self, take: Take) -> tuple[str, ...]:
        named = Selection(joints=self.bones).joint_indices(take) if self.bones else []
        joints = {below for joint in named for below in take.skeleton.branch(joint)} if self.below else set(named)
        return tuple(take.skeleton.names[joint] for joint in sorted(joints))
