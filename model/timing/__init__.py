"""The timing layer: which time of an object's keys plays at each time of the scene.

A motion is first measured by distance (`arc_length_path`). It is then played at a constant rate
(`constant_rate`), or as fast as its limits allow (`time_optimal`). Either gives a `TimeWarp`.
"""
