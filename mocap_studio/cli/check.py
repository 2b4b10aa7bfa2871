"""`check`: the faults of takes."""

from __future__ import annotations

from argparse import Namespace

from mocap_studio.cli import console
from mocap_studio.cli.reading import read_options
from mocap_studio.workspace.checking_files import checked_files
from mocap_studio.workspace.opening import take_files


def run(arguments: Namespace) -> int:
    files, problems = take_files(arguments.inputs)
    takes = []
    for checked in checked_files(files, read_options(arguments)):
        console.warn(checked.warnings)
        problems += filter(None, [checked.problem])
        for name, findings in checked.takes:
            rows = [{key: value for key, value in vars(f).items() if key != "repair"} for f in findings]
            takes.append({"file": str(checked.path), "name": name, "findings": rows})
            if not arguments.json:
                print(
                    checked.path, *(f"  {f.severity} {f.kind} {f.target} {f.start}-{f.end}" for f in findings), sep="\n"
                )
    for problem in problems:
        console.tell(f"error: {problem}")
    if arguments.json:
        console.print_json({"takes": takes, "problems": problems})
    failed = any(f["severity"] == "error" for take in takes for f in take["findings"])  # type: ignore
    return 2 if not takes else int(failed or bool(problems))
