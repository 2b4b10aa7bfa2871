"""Time: playback, the transport and the timeline."""
