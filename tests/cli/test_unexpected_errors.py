"""A planted fault on the command line."""

import subprocess
import sys

from mocap_studio.cli import main, ops
from mocap_studio.user import error_log as logs


def fail(arguments):
    raise ValueError("two\nlines")


def test_one_line_names_the_fault_and_the_log(monkeypatch, capsys):
    monkeypatch.setattr(ops, "run", fail)
    logs.error_log().write_text("x" * (logs.MOST_BYTES + 1))
    assert main(["ops"]) == 70
    (line,) = capsys.readouterr().err.splitlines()
    assert "ValueError: two lines" in line and line.endswith(str(logs.error_log()))
    logged = logs.error_log().read_text()
    assert "Mocap Studio" in logged and "in fail" in logged and len(logged) < logs.MOST_BYTES


def test_a_log_that_cannot_be_written_is_no_second_error(monkeypatch, capsys):
    monkeypatch.setattr(ops, "run", fail)
    logs.error_log().mkdir()
    assert main(["ops"]) == 70
    (line,) = capsys.readouterr().err.splitlines()
    assert "could not be written" in line


def test_a_hard_crash_leaves_a_trace(tmp_path):
    script = (
        "import os\nfrom mocap_studio.cli import main, ops\ndef crash(_): os.abort()\nops.run = crash\nmain(['ops'])"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True).returncode
    assert "Fatal Python error" in logs.crash_log().read_text() and "in crash" in logs.crash_log().read_text()
