"""The factor models that are trained by gradient descent, beside implicit and Surprise.

Each side runs as many epochs, with as many factors. Our time is the whole call: reading the events, training, and
indexing and storing the model.
"""

from collections.abc import Iterator

from harness import Speed, judge, ours, peer

BPR = {"factors": 64, "epochs": 60}
MF = {"factors": 100, "epochs": 20}


def training() -> Iterator[Speed]:
    split = "ml-1m-topn"
    theirs = peer("pypi", "factors_implicit", "bpr", split=split, **BPR)
    mine = ours("train", split, recipe={"model": "bpr", "options": BPR})
    note = f"ndcg@10 {judge(split, 'bpr', **BPR)['ndcg@10']:.4f}, the peer's {theirs['ndcg']:.4f}"
    yield Speed(f"train bpr, {split}", "implicit", theirs["seconds"], mine["seconds"], 3, note)

    # Surprise is told its regularization, so we are told ours: the one that our trial runs choose.
    split = "ml-1m-rating"
    theirs = peer("conda", "factors_surprise", "svd", split=split, **MF)
    tuning = ours("train", split, recipe={"model": "mf", "options": MF}, rounds=1)
    mine = ours("train", split, recipe=tuning["report"]["recipe"])
    note = (
        f"rmse {judge(split, 'mf', **MF)['rmse']:.4f}, the peer's {theirs['rmse']:.4f}, on its one thread; "
        f"{tuning['seconds']:.2f} s with the trial runs that choose our regularization"
    )
    yield Speed(f"train mf, {split}", "Surprise", theirs["seconds"], mine["seconds"], 8, note)
