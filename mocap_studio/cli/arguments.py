"""The commands and their flags."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path

import mocap_studio

_UP_AXES = ("x", "y", "z", "-x", "-y", "-z")
COMMANDS = {
    "info": "describe a file",
    "convert": "write a file in another format, rate, unit or up axis",
    "apply": "run operations on a file",
    "check": "find the faults of takes, and judge them by a delivery spec",
    "markers": "list each marker's gaps, filled frames and distance from the skeleton",
    "compare": "measure how far apart the bodies of two files are",
    "deliver": "write takes to a delivery spec, with a manifest and a report",
    "locomotion": "build a locomotion set for a game, and prove its joins",
    "shots": "match takes with a shot list, check them, and print a capture schedule",
    "notes": "list the notes of takes, bring them in from a spreadsheet, or write one",
    "render": "make an MP4, a GIF or a contact sheet of a take",
    "batch": "run a recipe over files and folders, on all cores or on a farm",
    "recipe": "save a take's history as a recipe",
    "ops": "list the operations, or describe one",
    "poses": "list, save or remove poses of the library",
    "scripts": "write the import script for a game engine, or the add-on for Blender",
    "blender": "send a take to Blender, or receive what it has returned",
    "serve": "share a library, read-only, in a browser",
    "library": "index folders of takes, describe them, and search by words or by example",
}
_EXAMPLE = "example: mocap-studio apply walk.bvh -o clean.bvh --do despike --do 'smooth cutoff=6'"
_PATTERN_HELP = "how takes are named after their shots; default: {shot}_{take}"
_OUTPUT_HELP = "the extension picks the format; {take} and {index} stand for each take's name and number"


def parse(argv: Sequence[str]) -> Namespace:
    """`command` is None where the window is asked for."""
    argv = _with_signs_joined(argv)
    if argv and argv[0] in COMMANDS:
        summary = COMMANDS[argv[0]]
        parser = ArgumentParser(f"mocap-studio {argv[0]}", description=f"{summary[0].upper()}{summary[1:]}.")
        {
            "info": _info,
            "convert": _convert,
            "apply": _apply,
            "check": _check,
            "deliver": _deliver,
            "locomotion": _locomotion,
            "shots": _shots,
            "notes": _notes,
            "markers": _markers,
            "compare": _compare,
            "render": _render,
            "batch": _batch,
            "recipe": _recipe,
            "ops": _ops,
            "poses": _poses,
            "scripts": _scripts,
            "blender": _blender,
            "serve": _serve,
            "library": _library,
        }[argv[0]](parser)
        parser.allow_abbrev = False  # or a later flag could break a script
        return parser.parse_args(argv[1:], Namespace(command=argv[0]))
    return _window().parse_intermixed_args(argv, Namespace(command=None))


def _window() -> ArgumentParser:
    listing = "\n".join(f"  {name:9} {summary}" for name, summary in COMMANDS.items())
    parser = ArgumentParser(
        "mocap-studio",
        usage="%(prog)s [FILE|FOLDER ...]\n       %(prog)s COMMAND ...",
        description=f"Clean, edit and deliver motion capture.\n\ncommands (each has --help):\n{listing}",
        epilog=_EXAMPLE,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="FILE|FOLDER", help="what to open in the window")
    parser.add_argument("--version", action="version", version=f"mocap-studio {mocap_studio.__version__}")
    _reading_flags(parser)
    return parser


def _reading_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what the input's numbers mean")
    group.add_argument("--in-units", metavar="UNIT", help="mm, cm, m, in, cmu, or a unit's length in centimetres")
    group.add_argument(
        "--in-up", type=str.lower, choices=_UP_AXES, help="the axis that points up; -y where Y points down"
    )
    group.add_argument("--in-fps", type=float, metavar="N", help="the true frame rate")
    group.add_argument(
        "--in-layout", type=str.lower, metavar="NAME", help="of unnamed points: coco_17, h36m_17 and others"
    )
    group.add_argument("--skeleton", type=Path, metavar="ASF", help="an AMC's skeleton, if it is not beside it")
    group.add_argument("--add-offsets", action="store_true", help="position channels add to joints' offsets")


def _input(parser: ArgumentParser, metavar: str) -> None:
    parser.add_argument("input", type=Path, metavar=metavar, help="a take or a project")
    parser.add_argument("--take", metavar="NAME", help="only this take of a file that holds several")
    _reading_flags(parser)


def _output_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("conversion (without these, the output keeps the input's)")
    group.add_argument("--preset", metavar="APP", help="a program, such as maya, blender or unreal, or a .toml file")
    group.add_argument("--format", metavar="NAME", help="where the extension does not say, as for the two CSVs")
    into_help = "write the motion into a copy of this binary FBX or glTF, or of the take's own: --into character"
    group.add_argument("--into", metavar="FILE", help=into_help)
    beside_help = "with --into: keep that file's own clips, but for one of the same name"
    group.add_argument("--beside", action="store_true", default=None, help=beside_help)
    group.add_argument("--order", type=str.upper, metavar="ZXY", help="give all joints this rotation order")
    group.add_argument("--fps", type=float, metavar="N", help="resample to this frame rate")
    group.add_argument("--units", type=str.lower, choices=["mm", "cm", "m", "in"], help="convert to this unit")
    group.add_argument("--up", type=str.lower, choices=["y", "z"], help="convert to this up axis")


def _json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _overwrite_flag(parser: ArgumentParser) -> None:
    text = "also replace a file that the command reads, or that holds more than is written"
    parser.add_argument("--overwrite", action="store_true", help=text)


def _info(parser: ArgumentParser) -> None:
    _input(parser, "FILE")
    _json_flag(parser)


def _convert(parser: ArgumentParser) -> None:
    _input(parser, "IN")
    parser.add_argument("output", metavar="OUT", help=_OUTPUT_HELP)
    _output_flags(parser)
    _json_flag(parser)
    _overwrite_flag(parser)
    parser.set_defaults(steps=[], recipe=None)


def _apply(parser: ArgumentParser) -> None:
    _input(parser, "IN")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=_OUTPUT_HELP)
    step_help = "'NAME key=value ...'; give several to run them in order. `mocap-studio ops` lists the names"
    parser.add_argument("--do", dest="steps", action="append", default=[], metavar="STEP", help=step_help)
    parser.add_argument("--recipe", type=Path, metavar="FILE", help="run its steps, before any --do")
    _output_flags(parser)
    _json_flag(parser)
    _overwrite_flag(parser)
    parser.epilog = _EXAMPLE


def _check(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE", help="takes, projects or folders")
    parser.add_argument("--spec", type=Path, metavar="SPEC", help="a delivery spec; without one, any error fails")
    parser.add_argument("--report", type=Path, metavar="OUT", help="write an HTML report")
    _overwrite_flag(parser)
    parser.add_argument("--notes", action="store_true", help="list each note, rather than count them")
    _reading_flags(parser)
    _json_flag(parser)


def _locomotion(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="SET", help="a locomotion set, in TOML")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder for its clips")
    _overwrite_flag(parser)
    _reading_flags(parser)
    _json_flag(parser)


def _deliver(parser: ArgumentParser) -> None:
    parser.add_argument("spec", type=Path, metavar="SPEC", help="a delivery spec, in TOML")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="IN", help="takes, projects or folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the delivery's folder")
    parser.add_argument("--shots", type=Path, metavar="LIST", help="a shot list, for {shot} and {reference} in names")
    parser.add_argument("--pattern", help=_PATTERN_HELP)
    parser.add_argument("--overwrite", action="store_true", help="also replace files that no delivery wrote")
    _reading_flags(parser)
    _json_flag(parser)


def _shots(parser: ArgumentParser) -> None:
    parser.add_argument("list", type=Path, metavar="LIST", help="a CSV or XLSX file, or a project that holds a list")
    parser.add_argument("inputs", nargs="*", type=Path, metavar="TAKES", help="takes, projects or folders")
    parser.add_argument("--pattern", help=_PATTERN_HELP)
    parser.add_argument("--naming", metavar="PATTERN", help="how delivered files are named; default: {shot}")
    parser.add_argument("--stage", metavar="SIZE", help="width, depth and height, such as 8x6x3m")
    parser.add_argument("--fps", type=float, metavar="N", help="for lengths in frames; default: 30")
    parser.add_argument("--tolerance", type=float, metavar="CM", help="how nearly linked shots must meet; default: 5")
    parser.add_argument("--day-hours", type=float, metavar="H", help="the length of a day of capture; default: 8")
    parser.add_argument("--remaining", action="store_true", help="list and schedule only what is still to capture")
    parser.add_argument("--schedule", type=Path, metavar="OUT.html", help="write the capture schedule")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="write the list: .csv, .xlsx or .mocap")
    _overwrite_flag(parser)
    _reading_flags(parser)
    _json_flag(parser)


def _notes(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="TAKES", help="takes, projects or folders")
    parser.add_argument("--add", type=Path, metavar="NOTES", help="a CSV or XLSX file of notes, by frame or timecode")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="write the notes: .csv, .xlsx or .mocap")
    _overwrite_flag(parser)
    _reading_flags(parser)
    _json_flag(parser)


def _markers(parser: ArgumentParser) -> None:
    _input(parser, "FILE")
    residuals_help = "of a solved take: write each marker's residual on each frame, in centimetres"
    parser.add_argument("--residuals", type=Path, metavar="OUT.csv", help=residuals_help)
    _overwrite_flag(parser)
    _json_flag(parser)


def _compare(parser: ArgumentParser) -> None:
    _input(parser, "A")
    parser.add_argument("other", type=Path, metavar="B", help="what to compare it with")
    parser.add_argument("--other-take", metavar="NAME", help="as --take, for B")
    _json_flag(parser)


def _render(parser: ArgumentParser) -> None:
    _input(parser, "IN")
    output_help = ".mp4, .gif, or .png for a contact sheet; {take} and {index} stand for each take's name and number"
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=output_help)
    parser.add_argument("--size", metavar="WxH", help="in pixels; 1280x720, a GIF 640x360, a sheet 1920x1080")
    parser.add_argument("--fps", type=float, metavar="N", help="the film's rate; near 30, a GIF's 25")
    views = ["perspective", "front", "side", "top"]
    parser.add_argument("--view", choices=views, default=views[0], help="the camera, which follows the body")
    parser.add_argument("--sound", metavar="FILE", help="for an MP4, in place of the take's own sound")
    parser.add_argument("--character", metavar="FILE", help="an FBX or glTF file whose mesh the take wears")
    parser.add_argument("--set", metavar="FILE", action="append", default=[], help="still meshes; may be repeated")
    _overwrite_flag(parser)


def _batch(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", type=Path, metavar="RECIPE", help="a text file with one step on each line")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="IN", help="takes, projects, or folders of takes")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write to")
    parser.add_argument("--name", metavar="PATTERN", help="how outputs are named, such as {take}_clean")
    parser.add_argument("--overwrite", action="store_true", help="also replace files that no batch wrote; never inputs")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler; without it, this computer")
    parser.add_argument("--workers", type=int, metavar="N", help="processes on this computer; default: one per core")
    parser.add_argument("--stop-file", type=Path, metavar="FILE", help="stop, as with Ctrl+C, once this file exists")
    _reading_flags(parser)
    _output_flags(parser)
    _json_flag(parser)


def _recipe(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .mocap file")
    parser.add_argument("--take", metavar="NAME", help="which take, if it holds several")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT", help="such as clean.recipe")
    _overwrite_flag(parser)


def _poses(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="print their names")
    save, remove = actions.add_parser("save", help="save a frame"), actions.add_parser("remove", help="remove a pose")
    for action in (save, remove):
        action.add_argument("name", metavar="NAME", help="the pose")
    _input(save, "FILE")
    save.add_argument("--at", type=int, default=0, metavar="FRAME", help="the frame, from 0")
    save.add_argument("--part", choices=["body", "left-hand", "right-hand"], help="how much of the pose")
    save.add_argument("--joints", nargs="+", default=[], metavar="JOINT", help="only these; with --part, the actor")


def _scripts(parser: ArgumentParser) -> None:
    parser.add_argument("program", type=str.lower, choices=["unreal", "unity", "godot", "godot3", "blender"])
    parser.add_argument("-o", "--output", type=Path, default=Path(), metavar="DIR", help="default: the current folder")
    _overwrite_flag(parser)


def _blender(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    send = actions.add_parser("send", help="hand a take to the add-on", allow_abbrev=False)
    _input(send, "IN")
    receive = actions.add_parser("receive", help="write the takes that the add-on has returned", allow_abbrev=False)
    receive.add_argument("-o", "--output", required=True, metavar="OUT", help=_OUTPUT_HELP)
    _overwrite_flag(receive)
    for action in (send, receive):
        action.add_argument("--folder", type=Path, metavar="DIR", help="if the add-on's preferences name another")


def _library(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add, remove, listing, refresh, search, describe = (
        actions.add_parser(name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False)
        for name, summary in {
            "add": "add folders, and index their takes",
            "remove": "take folders out of the library; no file is deleted",
            "list": "print the folders",
            "refresh": "index what has changed",
            "search": "find takes by words, fields or an example",
            "describe": "show or set what is said about takes",
        }.items()
    )
    for action in (add, remove):
        action.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    for action in (add, refresh):
        action.add_argument("--quick", action="store_true", help="only names and descriptions; open no take")
    search.add_argument("words", nargs="*", metavar="WORD", help="such as: walk tag:fight 'length:>5' findings:0")
    search.add_argument("--limit", type=int, default=50, metavar="N", help="at most so many; 0 for all; default 50")
    search.add_argument("--like", dest="input", type=Path, metavar="FILE", help="find takes that move like this one")
    search.add_argument("--start", type=int, metavar="FRAME", help="the example's first frame, from 0")
    search.add_argument("--end", type=int, metavar="FRAME", help="the example's last frame")
    _reading_flags(search)
    describe.add_argument("files", nargs="+", type=Path, metavar="FILE", help="takes or projects of the library")
    for name in ("description", "performer", "character", "date", "status"):
        describe.add_argument(f"--{name}", metavar="TEXT", help=f"set the {name}; '' clears it")
    for name in ("tags", "props"):
        describe.add_argument(f"--{name}", metavar="A,B", help=f"set the {name}; '' clears them")
    describe.add_argument("--add-tags", action="append", default=[], metavar="A,B", help="keep the others")
    for action in (search, describe):
        action.add_argument("--take", metavar="NAME", help="only this take of a file that holds several")
    for action in (add, listing, refresh, search, describe):
        _json_flag(action)


def _serve(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help="default: those of the library")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs a token")
    parser.add_argument("--port", type=int, default=8765, metavar="N", help="default: 8765; 0 picks a free one")
    token_help = "what visitors must give; MOCAP_STUDIO_TOKEN sets it without showing in the list of processes"
    parser.add_argument("--token", metavar="TEXT", help=token_help)


def _ops(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="an operation")
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help="print JSON, for scripts")
    style.add_argument("--markdown", action="store_true", help="print the reference page")


def _with_signs_joined(argv: Sequence[str]) -> list[str]:
    """argparse would take the -y of `--in-up -y` for a flag."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--in-up"] and word.lower() in _UP_AXES:
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words
