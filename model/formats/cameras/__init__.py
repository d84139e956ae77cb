"""Formats of cameras alone: those of nerfstudio, COLMAP, 3D Gaussian Splatting and SuperSplat."""
