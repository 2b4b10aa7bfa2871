"""`library`: the searchable library of takes."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

from mocap_studio.cli import console
from mocap_studio.cli.reading import read_input
from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.library import DESCRIBED, Library, Match, Record
from mocap_studio.model.annotations import STATUSES
from mocap_studio.wording import plural


def run(arguments: Namespace) -> int:
    actions = {"add": _add, "remove": _remove, "list": _list, "refresh": _refresh, "search": _search}
    actions.get(arguments.action, _describe)(Library(), arguments)
    return 0


def _add(library: Library, arguments: Namespace) -> None:
    for folder in arguments.folders:
        library.add(folder)
    _refresh(library, arguments)


def _remove(library: Library, arguments: Namespace) -> None:
    for folder in arguments.folders:
        library.remove(folder)
        print(f"{folder} is no longer in the library. Its takes and descriptions are untouched.")


def _list(library: Library, arguments: Namespace) -> None:
    _catch_up(library)
    counts = {str(folder): library.count_in(folder) for folder in library.folders()}
    if arguments.json:
        console.print_json({"folders": [{"path": folder, "takes": count} for folder, count in counts.items()]})
    else:
        print("".join(f"{count:7,} in {folder}\n" for folder, count in counts.items()), end="")


def _refresh(library: Library, arguments: Namespace) -> None:
    with console.progress_line("Indexing") as progress:
        done = library.refresh(progress, arguments.quick)
    console.warn(done.problems)
    if arguments.json:
        console.print_json(vars(done))
    else:
        print(done)


def _catch_up(library: Library) -> None:
    """A lost index gets back its names and descriptions at once."""
    if not library.is_listed():
        console.warn(library.refresh(quick=True).problems)


def _search(library: Library, arguments: Namespace) -> None:
    if arguments.limit < 0:
        raise MocapError("--limit cannot be negative.")
    if not arguments.input and (arguments.start, arguments.end, arguments.take) != (None, None, None):
        raise MocapError("--start, --end and --take choose within an example. Name its file with --like.")
    if not library.folders():
        raise MocapError("The library has no folders yet. Add one with: mocap-studio library add FOLDER")
    _catch_up(library)
    text = " ".join(map(_requoted, arguments.words))
    total = library.count(text)
    if arguments.input:
        matches = _like(library, arguments, text, arguments.limit or total)
        total, records = len(matches), [match.record for match in matches]
        extras = [{"start": match.start, "end": match.end, "distance": round(match.distance, 3)} for match in matches]
    else:
        records = library.search(text, arguments.limit or None)
        extras = [{} for _ in records]
    if unread := library.unread():
        console.warn([f"files not yet read or checked: {unread:,}. `mocap-studio library refresh` does that."])
    if arguments.json:
        console.print_json({"total": total, "takes": [one.as_json() | more for one, more in zip(records, extras)]})
        return
    for record, more in zip(records, extras):
        print(("{distance:5.2f}  frames {start}–{end}  ".format(**more) if more else "") + _line(record))
    if not records or total > len(records):
        console.tell(f"These are {len(records):,} of {total:,}; --limit 0 shows all." if total else "No take matches.")


def _requoted(word: str) -> str:
    """The shell has taken the quotes from status:"in work"; but a whole search may be one argument too."""
    name, _, value = word.partition(":")
    return f'{name}:"{value}"' if name == "status" and value.lower() in STATUSES else word


def _like(library: Library, arguments: Namespace, text: str, limit: int) -> list[Match]:
    take, *others = read_input(arguments).takes
    if others:
        raise FileError(arguments.input, "holds several takes. Name one with --take.")
    span = (arguments.start or 0, take.frames - 1 if arguments.end is None else arguments.end)
    with console.progress_line("Comparing") as progress:
        return library.like(take, span, limit, text, progress)


def _line(record: Record) -> str:
    facts = [f"{record.seconds:.1f} s", f"{round(record.fps, 3):g} fps"] if record.frames else []
    facts += ["unreadable" if record.problem else record.status]
    facts += [] if record.findings is None else [plural(record.findings, "finding")]
    said = [record.performer, record.character, *record.props, *record.tags, " ".join(record.description.split())]
    return f"{_title(record)}: {', '.join(filter(None, facts + said))}"


def _title(record: Record) -> str:
    return f"{record.path}, {record.take}" if record.take else str(record.path)


def _describe(library: Library, arguments: Namespace) -> None:
    fields = {name: getattr(arguments, name) for name in DESCRIBED if getattr(arguments, name) is not None}
    records = [record for file in arguments.files for record in _chosen(library.read_now(file), arguments.take)]
    for number, record in enumerate(records):
        tags = {"tags": [fields.get("tags", ",".join(record.tags)), *arguments.add_tags]} if arguments.add_tags else {}
        if fields or tags:
            records[number] = library.describe(record, **fields | tags)
    if arguments.json:
        console.print_json({"takes": [record.as_json() for record in records]})
        return
    for record in records:
        print(_title(record))
        for name in DESCRIBED:
            if value := getattr(record, name):
                print(f"  {name:12} {value if isinstance(value, str) else ', '.join(value)}")


def _chosen(records: Sequence[Record], take: str | None) -> list[Record]:
    names = [record.take or record.name for record in records]
    if take is not None and take not in names:
        hint = did_you_mean(take, names) or f" It has {', '.join(names)}."
        raise FileError(records[0].path, f"has no take named {take}.{hint}")
    return [record for record, name in zip(records, names) if take in (None, name)]
