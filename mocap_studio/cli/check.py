"""`check`: the faults of takes, and a spec's verdict on them."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.cli.outputs import protection
from mocap_studio.cli.reading import read_options
from mocap_studio.errors import FileError
from mocap_studio.pipeline.batch.checking_files import check_files
from mocap_studio.pipeline.delivery.resolved_spec import ResolvedSpec
from mocap_studio.project.opening import take_files
from mocap_studio.review.report import tally, write_report
from mocap_studio.review.spec import Spec, load_spec
from mocap_studio.review.validation import ValidationResult, frames_text


def run(arguments: Namespace) -> int:
    terms = ResolvedSpec.of(load_spec(arguments.spec) if arguments.spec else Spec())
    if arguments.report and arguments.report.suffix.lower() not in (".html", ".htm"):
        raise FileError(arguments.report, "a report's name must end in .html.")
    if arguments.report:
        protection(arguments, [arguments.spec]).check_page(arguments.report, "Check")
    files, of_folders = take_files(arguments.inputs)
    problems, unreadable = list(of_folders), list[ValidationResult]()
    for problem in problems:
        console.tell(f"error: {problem}")
    judged: list[tuple[Path, ValidationResult]] = []
    for checked in check_files(files, read_options(arguments), terms, bool(arguments.report)):
        console.warn(checked.warnings)
        for name, why in ({checked.path.stem: checked.problem} if checked.problem else checked.unread).items():
            problems.append(checked.problem or f"{checked.path}: the take {name} is left out. {why}")
            console.tell(f"error: {problems[-1]}")
            unreadable.append(replace(ValidationResult.of_problem(name, why), source=checked.path))
        for verdict in checked.verdicts:
            judged.append((checked.path, verdict))
            if not arguments.json:
                title = f"{checked.path}, {verdict.name}" if checked.verdicts[1:] else checked.path
                print(_description(title, verdict, arguments.notes))
    verdicts = [verdict for _, verdict in judged]
    if arguments.json:
        takes = [{"file": str(path), **verdict.as_json()} for path, verdict in judged]
        console.print_json({"takes": takes, "problems": problems})
    elif verdicts:
        print(tally(verdicts) + (f" {len(unreadable)} more could not be read." if unreadable else ""))
    if arguments.report:
        write_report(arguments.report, "Check", terms.spec, unreadable + verdicts, problems=of_folders)
    return int(bool(problems) or not all(verdict.passed for verdict in verdicts)) if verdicts else 2


def _description(title: Path | str, verdict: ValidationResult, every_note: bool) -> str:
    lines = [f"{title}: {'passes' if verdict.passed else 'FAILS'}"]
    lines += [f"  fails    {check.subject}: {check.text}" for check in verdict.checks if check.passed is False]
    unlisted = Counter[str]()
    for ruling in verdict.rulings:
        found = ruling.finding
        if found.severity == "note" and ruling.outcome not in ("fails", "accepted") and not every_note:
            unlisted[found.kind] += 1
            continue
        word = "accepted" if ruling.outcome == "accepted" else found.severity
        over = " Over the spec's limit." * (ruling.outcome == "fails" and found.severity != "error")
        lines.append(f"  {word:8} {found.kind} on {found.target}, {frames_text(found)}: {found.message}{over}")
    if unlisted:
        counts = ", ".join(f"{count} {kind}" for kind, count in unlisted.most_common())
        lines.append(f"  {'notes':8} {counts}. --notes lists them.")
    return "\n".join(lines)
