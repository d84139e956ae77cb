"""The inspector's pages, which edit the active object by numbers."""
