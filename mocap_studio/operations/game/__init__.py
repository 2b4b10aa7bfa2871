"""What a game engine is told of a clip: events, curves and settings. None of it moves the body."""

from mocap_studio.operations.game.clip import ClipSettings
from mocap_studio.operations.game.events import AddEvent, RemoveEvent
from mocap_studio.operations.game.gait import Footsteps, GameCurves

OPERATIONS = [Footsteps, GameCurves, AddEvent, RemoveEvent, ClipSettings]
