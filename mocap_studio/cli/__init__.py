"""The `mocap-studio` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from mocap_studio.cli import console
from mocap_studio.cli.arguments import parse
from mocap_studio.errors import MocapError
from mocap_studio.memory import keep_freed_memory
from mocap_studio.user.error_log import error_log, record, summary, trace_crashes

_BAD_INPUT, _OUR_FAULT, _INTERRUPTED, _PIPE_CLOSED = 2, 70, 130, 141
_MODULES = {None: "window", "convert": "editing", "apply": "editing"}
"""Any other command is in the module of its name."""


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are small: on a busy machine, BLAS threads that wait for each other made a solve 8 times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_freed_memory()
    console.prepare()
    trace_crashes()
    try:
        code = _dispatch(sys.argv[1:] if argv is None else argv)
        print(end="", flush=True)
    except SystemExit as leaving:  # --help, --version and usage errors
        return int(leaving.code or 0)
    except MocapError as error:
        console.tell(f"error: {error}")
        return _BAD_INPUT
    except MemoryError:
        console.tell("error: There is not enough memory. Try a shorter take, or a lower frame rate.")
        return _BAD_INPUT
    except KeyboardInterrupt:
        console.tell("Interrupted. No file was left half written.")
        return _INTERRUPTED
    except BrokenPipeError:
        with suppress(OSError):  # or Python would complain again as it flushes on exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        log = record(error)
        where = f"The details are in {log}" if log else f"The details could not be written to {error_log()}"
        console.tell(f"error: Something went wrong in Mocap Studio ({summary(error)}). {where}")
        return _OUR_FAULT
    return code


def _dispatch(argv: Sequence[str]) -> int:
    """Each command's code is imported only when it runs."""
    arguments = parse(argv)
    module = _MODULES.get(arguments.command, arguments.command)
    return int(import_module(f"{__name__}.{module}").run(arguments))
