"""Measurements of motion as it plays: problems, limits, differences and samples to draw."""
