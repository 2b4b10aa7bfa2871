"""The formats that ship with the program. Of two that claim a file, the earlier wins."""

from mocap_studio.formats import bvh, c3d, csm, trc

FORMATS = [
    bvh.FORMAT,
    trc.FORMAT,
    csm.FORMAT,
    c3d.FORMAT,
]
