"""The timeline, and the time axis that other panels share with it."""
