"""The operations that ship with the program, in the order of the menus."""

from mocap_studio.operations import (
    actors,
    blending,
    cleanup,
    contacts,
    curves,
    keys,
    layers,
    loops,
    paths,
    posing,
    reference,
    reviewing,
    sequences,
    skeleton,
    spatial,
    timing,
)

_PACKAGES = (
    cleanup,
    contacts,
    curves,
    keys,
    layers,
    posing,
    paths,
    timing,
    loops,
    blending,
    sequences,
    spatial,
    skeleton,
    actors,
    reviewing,
    reference,
)
OPERATIONS = [operation for package in _PACKAGES for operation in package.OPERATIONS]
