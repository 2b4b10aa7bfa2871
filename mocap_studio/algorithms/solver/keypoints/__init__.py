"""A skeleton from keypoints, which are its joints' centres."""
