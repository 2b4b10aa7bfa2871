"""What a step acted on, from its parameters."""

from __future__ import annotations

from mocap_studio.maths.spans import Span
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Step
from mocap_studio.operations.core.registry import declaration_of
from mocap_studio.operations.history.frames import frames_of
from mocap_studio.operations.history.replay import parameters_by_key


def curves_of(step: Step) -> list[str]:
    """Such as Hips.ty."""
    return [text for key in ("channels", "curves") for text in step.parameters.get(key) or () if "." in text]


def targets_of(step: Step) -> list[str]:
    """Joints, markers and scalar channels; none for all."""
    own = [Channel.parse(text).target for text in curves_of(step)]
    return list(
        dict.fromkeys(own or [name for key in ("joints", "markers") for name in step.parameters.get(key) or ()])
    )


def span_of(step: Step) -> Span | None:
    """Its range, or else the frames of its gesture. Those of an open range end where they start."""
    ends = [frame for key in ("start", "end") if (frame := step.parameters.get(key)) is not None]
    frames = ends or ([] if declaration_of(step).reframes else frames_of(step.parameters, parameters_by_key(step)))
    return (max(round(frames[0]), 0), max(round(frames[-1]), 0)) if frames else None
