"""Projects and recovery: takes and their list, on disk."""
