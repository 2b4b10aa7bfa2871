"""SMPL, SMPL-H and SMPL-X parameters, as AMASS and AIST++ keep them. `arrays` offers the format."""
