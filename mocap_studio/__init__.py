"""Clean, edit and deliver motion capture."""
