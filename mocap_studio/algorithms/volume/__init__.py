"""A body's flesh: its skin, and the capsules that stand for it. All is in centimetres and the take's axes."""
