"""Tracks of keys, the rule of each mode, and the piecewise Bezier curve that they compile to."""
