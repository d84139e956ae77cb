"""The files that drones fly from. They are in metres, with +Z up."""
