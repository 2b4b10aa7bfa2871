"""A locomotion set: its file, building its clips, writing them, and the proof of their joins."""
