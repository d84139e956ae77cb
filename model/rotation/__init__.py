"""Quaternion algebra, rotation splines and their angular rates."""
