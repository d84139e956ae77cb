"""The plots of velocity, acceleration and other rates."""
