"""The session, the editor and background jobs, which every panel builds on."""
