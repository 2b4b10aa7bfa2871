"""The Shots panel."""
