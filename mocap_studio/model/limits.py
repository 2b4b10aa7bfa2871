"""The largest input that is accepted. Past these comes a quick refusal."""

MAX_FILE_BYTES = 4 << 30
MAX_JOINTS = 5_000
MAX_DEPTH = 500
MAX_FRAMES = 10_000_000
