"""The formats that ship with the program. Of two that claim a file, the earlier wins."""

from mocap_studio.formats import (
    acclaim,
    aoa,
    bva,
    bvh,
    c3d,
    csm,
    fbx,
    gltf,
    htr,
    lightwave,
    mocap_xml,
    tables,
    trc,
    usd,
)

FORMATS = [
    bvh.FORMAT,
    fbx.FORMAT,
    gltf.FORMAT,
    usd.FORMAT,
    acclaim.FORMAT,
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
