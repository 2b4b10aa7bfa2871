"""The meshes of characters and sets. They are read apart from the motion, and only when they are to be drawn."""
