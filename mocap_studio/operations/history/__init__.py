"""Taking edits back: in part, by editing the history, or by putting another capture beneath it."""

from mocap_studio.operations.history.editing import EditStep, RemoveStep
from mocap_studio.operations.history.replace_source import ReplaceSource
from mocap_studio.operations.history.restore import Restore, RestoreBrush

OPERATIONS = [Restore, RestoreBrush, ReplaceSource, EditStep, RemoveStep]
