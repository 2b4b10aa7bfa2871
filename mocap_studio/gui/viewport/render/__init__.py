"""Drawing a scene, with OpenGL or without."""
