"""What a game reads off a clip: footsteps, speed and distance."""
