"""Small widgets and input helpers, which know nothing of the open document."""
