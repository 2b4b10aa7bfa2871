"""The state that takes of the first release left to their history. It is derived once, on reading."""

from __future__ import annotations

from dataclasses import replace

from mocap_studio.model.take import SolveSettings, Step, Take

# That release's names: they must not follow the registry.
_SOLVED_ROOT = "Hips"
_POSING = frozenset(
    """
    foot-lock pin auto-clean clear-floor limit-joints bridge offset scale set-value value-warp brush paste reduce bake
    insert-keys delete-keys paste-keys move-keys scale-keys snap-keys set-key-value set-tangents set-slopes key-pose
    zero-key fade-layer layer-weight merge-layer flatten add-layer edit-layer remove-layer reach swivel turn-joint
    move-joint apply-pose smooth-path bridge-path brush-path move-path set-path scale-path steady-hips mirror match-pose
    cycle root-motion blend
    """.split()  # noqa: SIM905
)


def derive_state(take: Take) -> Take:
    stabilized, solves, posed = {}, dict[str, SolveSettings](), False
    for step in take.history:
        values = step.parameters
        if step.operation == "stabilize":
            markers = tuple(name for name in take.markers if not values.get("face") or name in values["face"])
            if markers and (head := _find_head(take, values.get("head", ""))):
                stabilized[head] = markers
        elif step.operation == "solve":
            settings = SolveSettings(
                str(values.get("calibration") or ""), values.get("refit") == "markers", bool(values.get("limits", True))
            )
            roots = _solved_roots(take, str(values.get("actor", "")).removesuffix(":"))
            solves = {root: own for root, own in solves.items() if root not in roots} | dict.fromkeys(roots, settings)
            posed = False
        else:
            posed = posed or _is_posing(step)
    return replace(
        take,
        stabilized=stabilized,
        solves=solves,
        posed_off_markers=posed and bool(take.markers and len(take.skeleton)),
        rate_overruled=any(step.operation == "set-rate" for step in take.history),
    )


def _find_head(take: Take, name: str) -> str:
    """One that was renamed since can be told only where it is the one root."""
    skeleton = take.skeleton
    if name in skeleton.indices:
        return name
    renamed = any(step.operation == "rename-joints" for step in take.history)
    return skeleton.names[0] if renamed and len(skeleton.roots) == 1 else ""


def _solved_roots(take: Take, actor: str) -> list[str]:
    parts = {name: name.rpartition(":") for name in take.skeleton.names}
    return [
        name for name, (own, _, joint) in parts.items() if joint == _SOLVED_ROOT and (not actor or own in ("", actor))
    ]


def _is_posing(step: Step) -> bool:
    if step.operation == "auto-clean":
        return bool(step.parameters.get("feet", True))
    return step.operation in _POSING and not step.parameters.get("markers")
