"""Notes, accepted faults and a take's status."""

from mocap_studio.operations.reviewing.annotations import Accept, AddNote, RemoveNote, SetStatus, Unaccept

OPERATIONS = [AddNote, RemoveNote, Accept, Unaccept, SetStatus]
