"""For formats that hold one humanoid and nothing else."""

from __future__ import annotations

from mocap_studio.algorithms.body import Body, body_of, humanoids
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.base import Output
from mocap_studio.model.take import Take
from mocap_studio.wording import listed


def only_body(take: Take, output: Output, format_name: str) -> Body:
    """The first, with a warning of the other actors and props."""
    try:
        body = next(iter(humanoids(take)), None) or body_of(take)
    except MocapError as error:
        raise FileError(output.path, f"{format_name} holds a human body. {error}") from None
    if body.is_quadruped:
        raise FileError(output.path, f"{format_name} holds a human body, and {take.name} is a quadruped.")
    if others := [take.skeleton.names[root] for root in take.skeleton.roots if root != body.root]:
        output.warn(f"{format_name} holds one body, so it lacks {listed(others)}.")
    return body
