"""What the classroom draws and prints."""
