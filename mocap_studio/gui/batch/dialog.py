"""File › Batch. The window stays usable, and closing the dialog leaves the batch running."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.formats import registry
from mocap_studio.gui.batch.process import BatchProcess
from mocap_studio.gui.widgets.basic import box, label, plain_tip, set_tone
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.pipeline.recipes.recipe import EXTENSION
from mocap_studio.user.preferences import Preferences

RECIPE_FILTER = f"Recipes (*{EXTENSION} *.txt);;All files (*)"


def _button(text: str, run: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: run())
    return made


class BatchDialog(QDialog):
    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self.setWindowTitle("Batch")
        self.preferences, self.process = preferences, BatchProcess(self)
        last = preferences.get("batch", {})
        self.recipe, self.folder = QLineEdit(), QLineEdit(str(last.get("folder", "")))
        self.inputs = QPlainTextEdit(str(last.get("inputs", "")), tabChangesFocus=True)
        self.inputs.setPlaceholderText("Folders or files, one on each line")
        self.inputs.setFixedHeight(72)
        self.format = QComboBox()
        self.format.addItems(
            ["As the recipe says, or else the input's", *(f.name for f in registry.writable_formats()), "Project"]
        )
        self.scheduler = QLineEdit(str(last.get("scheduler", "")))
        self.scheduler.setPlaceholderText("This computer. For a farm: tcp://host:8786")
        self.overwrite = QCheckBox("Overwrite other files in the output folder (never an input)")
        self.form = self._form()
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Input", "Status", "Moved", "Result"])
        self.table.setColumnWidth(0, 200)
        self.progress, self.message = QProgressBar(textVisible=False), label(wrap=True)
        self.run_button, self.cancel_button = _button("Run", self._run), _button("Cancel batch", self._cancel)
        self.run_button.setDefault(True)
        buttons = box(QHBoxLayout(), None, self.run_button, self.cancel_button, _button("Close", self.close))
        box(QVBoxLayout(self), self.form, self.table, self.progress, self.message, buttons, margin=12, spacing=8)
        self.process.reported.connect(self._follow)
        self.process.ended.connect(self._end)
        self._set_running(False)
        self.resize(860, 620)

    def stop(self) -> None:
        self.process.stop()
        self.close()

    def showEvent(self, event: QShowEvent) -> None:
        if not self.process.running and not event.spontaneous():
            self.recipe.setText(self.preferences.get("recipe", "") or self.recipe.text())
        super().showEvent(event)

    def _form(self) -> QWidget:
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(0, 0, 0, 0)
        adding = box(QVBoxLayout(), _button("Add folder…", self._add_folder), _button("Add files…", self._add_files))
        form.addRow("Recipe", box(QHBoxLayout(), self.recipe, _button("Choose…", self._choose_recipe)))
        form.addRow("Inputs", box(QHBoxLayout(), self.inputs, adding))
        form.addRow("Output folder", box(QHBoxLayout(), self.folder, _button("Choose…", self._choose_folder)))
        form.addRow("Format", self.format)
        form.addRow("Scheduler", self.scheduler)
        form.addRow("", self.overwrite)
        return page

    def _choose_recipe(self) -> None:
        chosen = QFileDialog.getOpenFileName(self, "Recipe", self.recipe.text(), RECIPE_FILTER)[0]
        self.recipe.setText(chosen or self.recipe.text())

    def _choose_folder(self) -> None:
        chosen = QFileDialog.getExistingDirectory(self, "Output folder", self.folder.text())
        self.folder.setText(chosen or self.folder.text())

    def _add_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Folder of takes"):
            self.inputs.appendPlainText(chosen)

    def _add_files(self) -> None:
        for chosen in QFileDialog.getOpenFileNames(self, "Takes")[0]:
            self.inputs.appendPlainText(chosen)

    def _run(self) -> None:
        recipe, folder, scheduler = (field.text().strip() for field in (self.recipe, self.folder, self.scheduler))
        inputs = [line.strip() for line in self.inputs.toPlainText().splitlines() if line.strip()]
        if not (recipe and inputs and folder):
            self._say("Choose a recipe, at least one input, and an output folder.", "error")
            return
        self.preferences.set("recipe", recipe)
        self.preferences.set("batch", {"inputs": "\n".join(inputs), "folder": folder, "scheduler": scheduler})
        output, *paths = (str(Path(text.strip('"')).expanduser()) for text in (folder, recipe, *inputs))
        flags = [f"--output={output}"] + ([f"--scheduler={scheduler}"] if scheduler else [])
        if self.format.currentIndex() > 0:
            flags.append(f"--format={self.format.currentText()}")
        if self.overwrite.isChecked():
            flags.append("--overwrite")
        self.table.clear()
        self.progress.setRange(0, 0)
        self._say("Starting…")
        self._set_running(True)
        self.process.start([*flags, "--", *paths])

    def _cancel(self) -> None:
        self._say("Cancelling…")
        self.process.cancel()

    def _follow(self, event: dict[str, Any]) -> None:
        if event["event"] == "start":
            self.progress.setRange(0, event["total"])
            self.progress.setValue(0)
        elif event["event"] == "warning":
            self._add_row(["", "warning", "", event["text"]], "warning")
        elif event["event"] == "file":
            moved = "" if event["moved"] is None else f"{event['moved']:.2f} cm"
            result = event["error"] or "  ".join([", ".join(event["outputs"]), *event["warnings"]])
            self._add_row([event["input"], event["status"], moved, result], "error" if event["error"] else "")
            self.progress.setValue(self.progress.value() + 1)
            self._say(f"{self.progress.value()} of {self.progress.maximum()} files")
        else:
            text = "{done} done, {skipped} skipped as finished, {failed} failed.".format(**event)
            self._say(text, "error" if event["failed"] else "")

    def _add_row(self, cells: list[str], tone: str) -> None:
        """What needs attention goes to the top."""
        item = QTreeWidgetItem(cells)
        for column, text in enumerate(cells):
            item.setToolTip(column, plain_tip(text))
        if tone:
            item.setForeground(1, colour(tone))
        self.table.insertTopLevelItem(0 if tone else self.table.topLevelItemCount(), item)

    def _end(self, problem: str) -> None:
        self._set_running(False)
        if problem:
            self._say(problem, "warning")

    def _set_running(self, running: bool) -> None:
        self.form.setEnabled(not running)
        self.run_button.setEnabled(not running)
        self.cancel_button.setEnabled(running)
        self.progress.setVisible(running)

    def _say(self, text: str, tone: str = "") -> None:
        self.message.setText(text)
        set_tone(self.message, tone)
