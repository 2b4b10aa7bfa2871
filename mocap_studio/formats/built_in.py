"""The formats that ship with the program. Of two that claim a file, the earlier wins."""

from mocap_studio.formats import aoa, bva, bvh, c3d, csm, fbx, htr, lightwave, mocap_xml, tables, trc

FORMATS = [
    bvh.FORMAT,
    fbx.FORMAT,
    trc.FORMAT,
    csm.FORMAT,
    c3d.FORMAT,
    htr.FORMAT,
    bva.FORMAT,
    aoa.FORMAT,
    mocap_xml.FORMAT,
    *lightwave.FORMATS,
    *tables.FORMATS,
]
