"""Functions of takes: no operation, file or window."""
