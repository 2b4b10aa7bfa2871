"""The lists of takes and joints."""
