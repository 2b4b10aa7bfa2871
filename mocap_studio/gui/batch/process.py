"""`mocap-studio batch` as a child process, so that no batch can slow or crash the window."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTemporaryDir, Signal

from mocap_studio.installation import own_command

_STOP_MS = 15_000


class BatchProcess(QObject):
    reported = Signal(dict)
    """A line of `--json`."""
    ended = Signal(str)
    """Why it did not get to the end; empty if it did."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process, self._folder = QProcess(self), QTemporaryDir()
        self._stop_file = Path(self._folder.filePath("stop"))
        self._complete = False
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._fail)

    @property
    def running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, words: list[str]) -> None:
        self._stop_file.unlink(missing_ok=True)
        self._complete = False
        program, *arguments = own_command("batch", "--json", f"--stop-file={self._stop_file}", *words)
        self._process.start(program, arguments)

    def cancel(self) -> None:
        """By a file, because Windows has no signal that lets the batch close its workers."""
        self._stop_file.touch()

    def stop(self) -> None:
        """Cancels, and blocks until it has ended."""
        if self.running:
            self.cancel()
            if not self._process.waitForFinished(_STOP_MS):
                self._process.kill()
                self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            with suppress(ValueError):  # a plugin may print
                event = json.loads(bytes(self._process.readLine().data()))
                if isinstance(event, dict) and "event" in event:
                    self._complete |= event["event"] == "end"
                    self.reported.emit(event)

    def _finish(self) -> None:
        self._read()
        lines = bytes(self._process.readAllStandardError().data()).decode(errors="replace").strip().splitlines()
        if self._complete:
            self.ended.emit("")
        elif self._stop_file.exists():
            self.ended.emit("Cancelled. Run it again to go on from here.")
        else:
            self.ended.emit(lines[-1].removeprefix("error: ") if lines else "The batch ended early. Run it again.")

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.ended.emit(f"The batch could not be started: {self._process.errorString()}")
