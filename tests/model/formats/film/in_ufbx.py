"""Run with ufbx: each node's matrix in its parent, on frames and half frames at 25 fps."""

import json
import os
import sys
from pathlib import Path

import ufbx

scene = ufbx.load_file(sys.argv[1])
# Its Python objects crash the process once they are collected.
kept, nodes, played = list(scene.elements), list(scene.nodes), {}
for node in nodes[1:]:
    kept += (poses := [ufbx.evaluate_transform(scene.anim, node, i / 50) for i in range(101)])
    played[node.name] = [[*x.translation, *x.rotation, *x.scale] for x in poses]
Path("played.json").write_text(json.dumps(played))
os._exit(0)
