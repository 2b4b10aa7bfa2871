"""A take as mocap XML: each joint's world transform, with Y up."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.formats import segments
from mocap_studio.formats.base import Output
from mocap_studio.formats.legacy.bva import ORDER
from mocap_studio.formats.legacy.mocap_xml.reader import TAGS
from mocap_studio.formats.text.sections import rate_word
from mocap_studio.maths import Array
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_NUMBERS_PER_LINE = 1000
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<Mocap unit="{unit}">
  <General_Information>
    <NumberNodes>{nodes}</NumberNodes>
    <NumberFrames>{frames}</NumberFrames>
    <SampleFrequency>{rate}</SampleFrequency>
  </General_Information>
  <Nodes>
"""


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = segments.in_named_unit(in_space(takes[0], Space("y", takes[0].space.cm_per_unit)))
    if take.fps < 1:
        output.warn(f"a rate below 1 is read as a frame time. Read it with --in-fps {take.fps:g}.")
    stream, names = output.open(), segments.printable_names(take, output)
    rate = rate_word(take.timebase.rate)
    stream.write(_HEAD.format(unit=take.space.unit_name, nodes=len(names), frames=take.frames, rate=rate).encode())
    for joint, name, table in zip(take.skeleton.names, names, segments.world_tables(take, ORDER, progress)):
        table = np.where(joint_seen(take, joint), table.round(segments.decimals_for(table, take.space)) + 0.0, np.nan)
        stream.write(f'    <NodeName name="{escape(name)}">\n'.encode())
        for tag, values in zip(TAGS, table):
            stream.write(f"      <{tag}>{_listed(values)}</{tag}>\n".encode())
        stream.write(b"    </NodeName>\n")
    stream.write(b"  </Nodes>\n</Mocap>\n")


def _listed(values: Array) -> str:
    lines = (values[start : start + _NUMBERS_PER_LINE].tolist() for start in range(0, len(values), _NUMBERS_PER_LINE))
    return "\n".join(("%.15g " * len(line) % tuple(line))[:-1] for line in lines).replace("nan", "NaN")
