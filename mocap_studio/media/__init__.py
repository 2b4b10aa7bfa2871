"""Video and sound files, through PyAV, which is optional and imported late."""
