"""glTF 2.0, as JSON and as GLB."""
