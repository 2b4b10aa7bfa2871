"""The operations that ship with the program, in the order of the menus."""

from mocap_studio.operations import cleanup, curves, keys, layers, paths, posing, skeleton, spatial, timing

_PACKAGES = (cleanup, curves, keys, layers, posing, paths, timing, spatial, skeleton)
OPERATIONS = [operation for package in _PACKAGES for operation in package.OPERATIONS]
