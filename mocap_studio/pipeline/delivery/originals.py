"""Whether what a project holds as a take's original may be sent to a client as the capture."""

from __future__ import annotations

from mocap_studio.model.take import Take
from mocap_studio.operations.core.registry import declaration_of
from mocap_studio.review.conformance import Check
from mocap_studio.wording import listed


def not_the_capture(original: Take) -> Check | None:
    """None for a capture, or a part that was only cut out of one."""
    edits = [step for step in original.history if step.in_effect and not declaration_of(step).keeps_capture]
    if not edits:
        return None
    labels = listed(dict.fromkeys(step.label for step in edits))
    if original.sequence is not None or any(declaration_of(step).makes_takes for step in original.history):
        return Check("Original", None, f"none is delivered: the take was made from others, after {labels}")
    return Check("Original", False, f"none is delivered: the project holds the take only as it was after {labels}")
