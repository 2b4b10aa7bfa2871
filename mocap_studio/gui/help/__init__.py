"""The manual, the sheet of keys and the error log, inside the program."""
