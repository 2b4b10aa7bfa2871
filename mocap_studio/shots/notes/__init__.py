"""A supervisor's notes, to and from a spreadsheet."""
