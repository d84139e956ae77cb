"""Prints how long a new process takes for its first million poses, while its heap is still small.

Run it as `python first_poses.py weldline|scipy KEYS`.
"""

import sys
from time import perf_counter

from evaluation import pose_rivals

ours, theirs = pose_rivals(int(sys.argv[2]), shuffled=False)
start = perf_counter()
(ours if sys.argv[1] == "weldline" else theirs)()
print(perf_counter() - start)
