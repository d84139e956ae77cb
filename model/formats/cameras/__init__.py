"""Formats that hold one camera's path: nerfstudio, transforms.json and COLMAP."""
