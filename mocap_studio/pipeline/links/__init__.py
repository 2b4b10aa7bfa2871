"""Ways to other programs: import scripts for engines, and the trip to Blender and back."""
