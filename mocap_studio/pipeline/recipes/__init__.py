"""Steps as text, and the files that they name."""
