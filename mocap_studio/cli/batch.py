"""`batch`: a recipe over many files."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

from mocap_studio.cli import console
from mocap_studio.cli.reading import read_options
from mocap_studio.errors import MocapError
from mocap_studio.pipeline.batch.running import Batch, Row, order_for
from mocap_studio.pipeline.recipes import recipe


def run(arguments: Namespace) -> int:
    if arguments.workers is not None and (arguments.workers < 1 or arguments.scheduler):
        raise MocapError("--workers must be 1 or more, and is only for a batch without --scheduler.")
    options = replace(read_options(arguments), skeleton=arguments.skeleton and arguments.skeleton.absolute())
    order = order_for(recipe.read(arguments.recipe), options, vars(arguments))
    batch = Batch(order, arguments.inputs, arguments.output, arguments.overwrite)
    total, rows = len(batch.inputs), list[Row]()

    def emit(event: str, **facts: object) -> None:
        if arguments.json:
            print(json.dumps({"event": event, **facts}), flush=True)

    def warn(text: str) -> None:
        console.warn([text])
        emit("warning", text=text)

    def tick() -> None:
        if arguments.stop_file and arguments.stop_file.exists():
            raise KeyboardInterrupt

    emit("start", total=total)
    for problem in batch.problems:
        warn(problem)
    for row in batch.run(arguments.scheduler, arguments.workers, tick, warn):
        rows.append(row)
        emit("file", **asdict(row))
        if not arguments.json:
            console.tell(f"[{len(rows)}/{total}] {row.input}: {row.status}")
            console.warn(text if row.input in text else f"{row.input}: {text}" for text in row.warnings)
    counts = Counter(row.status for row in rows)
    emit("end", done=counts["done"], skipped=counts["skipped"], failed=counts["failed"])
    if not arguments.json:
        print(_table(sorted(rows, key=lambda row: (row.status == "failed", row.number))))
        print(f"{counts['done']} done, {counts['skipped']} skipped as finished, {counts['failed']} failed.")
    return 1 if counts["failed"] or batch.problems else 0


def _table(rows: Sequence[Row]) -> str:
    cells = [("Input", "Status", "Moved", "Result")]
    for row in rows:
        moved = "" if row.moved is None else f"{row.moved:.2f} cm"
        cells.append((row.input, row.status, moved, row.error or ", ".join(row.outputs)))
    first, second, third = (max(len(line[column]) for line in cells) for column in range(3))
    return "\n".join(f"{a:{first}}  {b:{second}}  {c:>{third}}  {d}" for a, b, c, d in cells)
