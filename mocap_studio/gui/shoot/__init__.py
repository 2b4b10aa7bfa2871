"""The shoot at a glance: one table of all takes and findings, and the review reel."""
