"""A bridge to `cardboard`."""
