"""The style sheet, the palette and the icons."""
