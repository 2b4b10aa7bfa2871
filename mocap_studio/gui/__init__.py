"""The window. Thin: it shows the document, and turns gestures into operations."""
