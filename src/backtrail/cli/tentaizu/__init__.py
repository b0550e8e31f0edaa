"""Find the stars from the hints: solve, explain, count and make boards."""
