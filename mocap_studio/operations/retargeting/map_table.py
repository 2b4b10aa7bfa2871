"""A retarget's joint map, as the table and figures of its panel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from mocap_studio.algorithms.body.pose_matching import body_at
from mocap_studio.algorithms.retarget import actor_root, joint_map
from mocap_studio.algorithms.retarget.ik_foot_rigs import with_feet_on_shins
from mocap_studio.model.take import Take
from mocap_studio.operations.core.pairs import NONE, PairRow, PairTable

_OPTIONAL_ROLES = ("-hip", "-clavicle", "-toe")


def map_table(source: Take, rig: Take, corrections: Mapping[str, str], actor: str) -> PairTable:
    source, rig = with_feet_on_shins(source), with_feet_on_shins(rig)
    mapped, automatic = joint_map(source, rig, corrections, actor), joint_map(source, rig, {}, actor)
    root = actor_root(rig)
    names, body = [rig.skeleton.names[joint] for joint in rig.skeleton.branch(root)], body_at(rig, root)
    roles = body.roles.items() if body else ()
    wanting = {rig.skeleton.names[j] for role, j in roles if not role.endswith(_OPTIONAL_ROLES)} - mapped.keys()
    rows = tuple(
        PairRow(name, mapped.get(name, ""), mapped.get(name) != automatic.get(name), name in wanting) for name in names
    )
    caption = f"{len(mapped)} of {len(names)} joints are paired."
    if wanting:
        caption += f" {len(wanting)} main {'joint has' if len(wanting) == 1 else 'joints have'} no partner."
    portable = {row.name: row.partner or NONE for row in rows if row.partner or row.chosen}
    return PairTable(caption, ("Rig", "Source"), rows, _by_part(source, actor), portable, (rig, source))


def _by_part(take: Take, actor: str) -> dict[str, tuple[str, ...]]:
    root, parts = actor_root(take, actor), defaultdict(list)
    body = body_at(take, root)
    for joint in take.skeleton.branch(root):
        if limb := body and body.limb_of(joint):
            part = f"{limb.side.title()} {'fingers' if limb.kind == 'arm' and joint in limb.digits else limb.kind}"
        else:
            part = "Trunk and head" if body else ""
        parts[part].append(take.skeleton.names[joint])
    return {part: tuple(names) for part, names in parts.items()}
