"""What the user authored, and nothing that is worked out from it."""
