"""The search of a million trained vectors, beside Faiss and USearch at a recall of 0.95.

The vectors and the peers' graphs are made once and kept in build/approximate, each graph with the time that its build
took. Delete that folder to measure afresh.
"""

import json
from collections.abc import Iterator

from harness import BUILD, Figures, Speed, duration, ours, peer

CACHE = BUILD / "approximate"
ITEMS = 1_000_000
SHARES = (0.5, 0.05, 0.001)
RECALL = 0.95

FINE_LISTS = "Faiss RR,IVF1024,PQ{all}x4fs,RFlat"
# For each model, the settings that had the quickest queries or the quickest build, and USearch's.
CONTENDERS = {
    "als": ["Faiss HNSW16", "USearch bf16", "Faiss RR,IVF256,PQ{half}x4fs,RFlat"],
    "bpr": [FINE_LISTS],
}


def trained_vectors(model: str) -> Figures:
    """Returns where they are, and their shape."""
    CACHE.mkdir(parents=True, exist_ok=True)
    note = CACHE / f"{model}.json"
    file = {"path": str(CACHE / f"{model}.f32"), "items": ITEMS, "queries": 4000}
    if not note.exists():
        recipe = {"model": model, "options": {"factors": 64}}
        note.write_text(json.dumps(ours("trained-vectors", None, recipe=recipe, **file)))
    return file | {"dims": json.loads(note.read_text())["dims"], "timed": 1000}


def counted(mine: Figures) -> float:
    """Our time, which counts only at the recall."""
    return float(mine["seconds"] if mine["recall"] >= RECALL else "inf")


def beside(work: str, peers: Figures, mine: Figures, must: float, note: str) -> Speed:
    name = min(peers, key=lambda name: peers[name]["seconds"])
    others = "".join(f"; {other} {duration(row['seconds'])}" for other, row in peers.items() if other != name)
    recalls = f"recall {mine['recall']:.3f}{note}, the peer's {peers[name]['recall']:.3f}"
    return Speed(work, name, peers[name]["seconds"], counted(mine), must, recalls + others)


def rows() -> Iterator[Speed]:
    for model, contenders in CONTENDERS.items():
        file = trained_vectors(model)
        mine = ours("approximate", None, shares=[1, *SHARES], **file)
        whole, *filtered = mine["dot"]
        del file["queries"]
        peers = peer("pypi", "approximate_peers", "contend", peers=contenders, cosine=False, **file)
        yield beside(f"top-10 of {ITEMS:,} {model} vectors", peers, whole, 1.5, " (exact)" if mine["exact"] else "")

        name = min(peers, key=lambda name: peers[name]["build"])
        others = "".join(f"; {other} {duration(row['build'])}" for other, row in peers.items() if other != name)
        note = "ours serves the cosine too, and checks itself" + others
        yield Speed(f"build the index, {model}", name, peers[name]["build"], mine["build"], 2, note)

        for share, row in zip(SHARES, filtered, strict=True):
            note = f"recall {row['recall']:.3f}; {duration(row['after_change'])} just after the filter's items change"
            work = f"with a filter passing {100 * share:g}%, {model}"
            yield Speed(work, "ours with no filter", whole["seconds"], counted(row), 0.5, note)

        if model == "als":
            peers = peer("pypi", "approximate_peers", "contend", peers=[FINE_LISTS], cosine=True, **file)
            yield beside(f"the 10 most similar items, {model}", peers, mine["cosine"], 0, " (no target)")
