# PyInstaller's recipe for all three systems. build.py runs it, in an environment that holds only what is to be bundled.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
import contents
import file_types
from icons import write_icon
from notices import write_notices

work = Path(workpath)
found = Analysis(
    [str(Path(SPECPATH, "launcher.py"))],
    hiddenimports=[
        *contents.modules("mocap_studio"),
        *contents.standard_library(),
        *collect_submodules("OpenGL.platform"),
        *collect_submodules("scipy._lib.array_api_compat.numpy"),
        "_cffi_backend",
    ],
    # The metadata holds the version and the entry points, ours and Dask's.
    datas=[*contents.resources("mocap_studio"), *copy_metadata("mocap-studio"), *copy_metadata("distributed", recursive=True)],
    excludes=contents.EXCLUDED_MODULES,
)
binaries = contents.wanted(found.binaries)
datas = [entry for entry in contents.wanted(found.datas) if not entry[0].endswith("direct_url.json")]
scripts = found.scripts
if sys.platform == "linux":
    # This hook loads Qt for every command, which a farm's machine may be unable to. PySide6 finds its plugins itself.
    scripts = [entry for entry in scripts if entry[0] != "pyi_rth_pyside6"]

licenses = work / "licenses"
write_notices(licenses, [source for _, source, _ in [*found.pure, *scripts, *binaries, *datas] if source])
for path in licenses.rglob("*"):
    if path.is_file():
        datas.append((str(path.relative_to(work)), str(path), "DATA"))

archive = PYZ(found.pure)
icon = write_icon(work / {"win32": "icon.ico", "darwin": "icon.icns"}.get(sys.platform, "icon.png"))


def program(name, console):
    own_icon = None if sys.platform == "linux" else icon
    return EXE(archive, scripts, exclude_binaries=True, name=name, console=console, icon=own_icon, upx=False)


programs = [program("mocap-studio", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("Mocap Studio", console=False))
folder = COLLECT(*programs, binaries, datas, name="mocap-studio", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Mocap Studio.app",
        icon=icon,
        bundle_identifier="mocap-studio.MocapStudio",
        version=version("mocap-studio"),
        info_plist={"CFBundleDocumentTypes": file_types.document_types(), "NSHighResolutionCapable": True},
    )
