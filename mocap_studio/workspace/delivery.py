"""The changes of rate, units and up axis that a take gets on its way out."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation
from mocap_studio.operations.running import attempt, run
from mocap_studio.operations.steps import from_values
from mocap_studio.progress import Progress, part, silent


@dataclass(frozen=True)
class Conversion:
    """None keeps what the take has. A value that cannot be used is refused at once."""

    fps: float | None = None
    units: str | None = None
    """mm, cm, m or in."""
    up: str | None = None
    """y or z."""

    def __post_init__(self) -> None:
        self._operations()

    def applied(self, take: Take, progress: Progress = silent, recorded: bool = False) -> Take:
        """recorded: measure the steps and add them to the history, which only a project keeps."""
        operations = self._operations()
        for done, operation in enumerate(operations):
            stage = part(progress, done / len(operations), (done + 1) / len(operations))
            take = (run if recorded else attempt)(operation, take, Selection(), stage).take
        return take

    def _operations(self) -> list[Operation]:
        steps: dict[str, dict[str, object]] = {}
        if self.fps is not None:
            steps["resample"] = {"fps": self.fps}
        if self.units is not None or self.up is not None:
            steps["convert-space"] = {"units": self.units, "up": self.up}
        return [from_values(name, values)[0] for name, values in steps.items()]
