"""A scene goes in, and its motion in the world comes out. Start reading at evaluator.py."""
