"""One actor over a stretch of frames, as arrays: what the whole-body methods read and write."""
