"""Where moving objects come too close to each other or to the set, and bending them clear."""
