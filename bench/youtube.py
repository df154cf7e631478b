"""youtube's two stages, beside the same networks in PyTorch at the fastest of its settings."""

from collections.abc import Iterator

from harness import Speed, duration, judge, ours, peer

SPLIT = "ml-1m-next"
FIRST = {"factors": 64, "samples": 512, "batch": 1024, "learning_rate": 0.005, "epochs": 3}
PLAIN = {"validation": 0, "regularization": 0, "average": False}
RANKER = {"items": 3000, "hidden": 64, "embeddings": 16, "candidates": 500}
# As the library has them for one member and this many cases.
WIDTH, BATCH = 32, 64
# About an epoch of the default 30,000 cases.
STEPS = 300


def first_stage() -> Speed:
    options = FIRST | PLAIN | {"ranker": False}
    theirs = peer("conda", "torch_youtube", "first_stage", split=SPLIT, **FIRST)
    seconds = ours("train", SPLIT, recipe={"model": "youtube", "options": options}, rounds=1)["seconds"]
    quality = judge(SPLIT, "youtube", **{name: str(value).lower() for name, value in options.items()})["ndcg@10"]
    note = f"ndcg@10 {quality:.4f}, the peer's {theirs['ndcg@10']:.4f}"
    work = f"an epoch of youtube's first stage, {SPLIT}"
    return Speed(work, f"PyTorch ({theirs['settings']})", theirs["epoch"], seconds / FIRST["epochs"], 4, note)


def rows() -> Iterator[Speed]:
    yield first_stage()
    theirs = peer("conda", "torch_youtube", "ranker", width=WIDTH, batch=BATCH, **RANKER)
    many = {"depth": RANKER["candidates"], "candidates": RANKER["candidates"], "ranker_steps": 10 * STEPS}
    figures = ours("two-stages", SPLIT, recipe={"model": "youtube", "options": FIRST | many}, **RANKER)
    seconds, settings = theirs["step"]
    work = f"an epoch of its ranker, {STEPS} batches of {BATCH} slates"
    yield Speed(
        work, f"PyTorch ({settings})", seconds * STEPS, figures["training"] / 10, 4, "the peer on random features"
    )
    seconds, settings = theirs["ranking"]
    note = f"the network alone; with the first stage and the features, a query takes {duration(figures['query'])}"
    yield Speed("ranking 500 candidates", f"PyTorch ({settings})", seconds, figures["ranking"], 5, note)
