"""The operations that ship with the program, in the order of the menus."""

from mocap_studio.operations import cleanup, curves, spatial, timing

OPERATIONS = [*cleanup.OPERATIONS, *curves.OPERATIONS, *timing.OPERATIONS, *spatial.OPERATIONS]
