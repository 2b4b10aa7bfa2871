"""What a take's markers are: who wears each, and where."""

from mocap_studio.algorithms.markers.marker_sets.landmarks import SEGMENT_JOINTS, Landmark, landmarks
from mocap_studio.algorithms.markers.marker_sets.recognition import Subject, subjects, subjects_among

__all__ = ["SEGMENT_JOINTS", "Landmark", "Subject", "landmarks", "subjects", "subjects_among"]
