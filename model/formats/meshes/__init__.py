"""OBJ, STL and PLY, and the geometry behind a scene's links to mesh files."""
