"""Approximating a motion by keys: one error budget and one refinement loop for all."""
