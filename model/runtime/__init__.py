"""Jobs, caches and garbage collection, which know nothing of motion."""
