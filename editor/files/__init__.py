"""Opening, saving, import and export in the window."""
