"""What the parts of a window share. Nothing here draws."""
