"""The Problems panel and the preview of a repair."""
