"""What belongs to the user rather than to a project: preferences, poses and logs."""
