"""What is drawn flat over the scene."""
