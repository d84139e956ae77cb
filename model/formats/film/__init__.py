"""The formats of film and game programs, which think in frames: FBX, Nuke and Blender."""
