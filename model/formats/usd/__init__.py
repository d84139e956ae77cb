"""USD, through Pixar's library. It is an extra, so only `stage_*.py` and `mesh_*.py` import it."""
