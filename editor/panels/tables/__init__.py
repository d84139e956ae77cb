"""The tables of keys and control points."""
