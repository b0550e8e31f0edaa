"""The guest."""
