"""Previews of a take: films and contact sheets."""
