"""Keypoints: the joint centres that video trackers and motion generators give."""
