"""Hands that hold props, or one another. All is in centimetres and the take's axes."""
