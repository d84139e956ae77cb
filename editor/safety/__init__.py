"""What keeps a window's work safe: recovery, and the watches on its files."""
