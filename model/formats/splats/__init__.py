"""Readers of Gaussian splats: PLY, plain or compressed, `.splat`, SPZ and SOG."""
