"""The formats that ship with the program. Of two that claim a file, the earlier wins."""

from mocap_studio.formats import acclaim, arrays, bvh, c3d, fbx, gltf, htr, lightwave, mvnx, tables, trc, usd, vrma
from mocap_studio.formats.legacy import aoa, bva, csm, mocap_xml

FORMATS = [
    bvh.FORMAT,
    fbx.FORMAT,
    gltf.FORMAT,
    vrma.FORMAT,
    usd.FORMAT,
    *arrays.FORMATS,
    mvnx.FORMAT,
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
