"""Trains a neural model in a process that it shares with others, and prints its answer and the libraries in use.

Usage: guest.py STEP...    Each is "recsys", "torch" or "system", and they run in that order.
"""

import ctypes
import ctypes.util
import json
import sys
from pathlib import Path


def use_recsys():
    import recsys

    with recsys.open(threads=2) as engine:
        engine.add_events({"user": row % 97, "item": row * row % 211, "time": row} for row in range(2000))
        engine.put_items({item: {"title": f"Größe {item % 7}", "even": item % 2 == 0} for item in range(211)})
        engine.train("mult-vae", options={"epochs": 2})
        answer = engine.recommend(1, rules={"filter": {"even": True}})
    return [[found.item, found.score, found.source] for found in answer]


def use_torch():
    import numpy as np
    import torch

    torch.set_num_threads(2)
    torch.manual_seed(0)
    images = torch.from_numpy(np.ones((8, 3, 32, 32), np.float32) @ np.eye(32, dtype=np.float32))
    layer = torch.nn.Conv2d(3, 8, 3)
    layer(images).square().mean().backward()
    assert torch.backends.mkldnn.is_available()
    return layer.weight.grad.sum().item()


def use_system():
    """As a host does that is linked with the system's own copies."""
    for name in "dnnl", "gomp", "tbb", "sqlite3", "icuuc":
        ctypes.CDLL(ctypes.util.find_library(name) or name, ctypes.RTLD_GLOBAL)


STEPS = {"recsys": use_recsys, "torch": use_torch, "system": use_system}
results = [STEPS[step]() for step in sys.argv[1:]]
mapped = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines() if ".so" in line}
print(json.dumps({"results": results, "mapped": sorted(mapped)}))
