"""The jigsaw's figures. Start with `views`."""
