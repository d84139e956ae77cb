"""The sound track: decoding its file, and finding its beats."""
