"""The sequence models, beside the same networks in PyTorch at the fastest of its settings.

Our time is the whole of `recsys_train`, from reading the events to publishing the model. The peer's is its loop alone,
over a share of an epoch.
"""

from collections.abc import Iterator

from harness import Figures, Speed, ours, peer

PLAIN = {"validation": 0, "regularization": 0, "average": False, "epochs": 2}
# The papers' sizes. We round each width up to a multiple of 16, and so do more work than the peer.
GRU4REC = {"factors": 100, "length": 200, "batch": 128, "samples": 2048, "learning_rate": 0.05}
NARM = {"factors": 50, "units": 100, "length": 19, "batch": 512, "samples": 2048, "learning_rate": 0.001}
# A batch is about 128 windows, and there are more samples than items: the whole softmax.
SASREC = {"factors": 64, "length": 200, "batch": 16_000, "samples": 10_000, "learning_rate": 0.001}


def epoch(model: str, split: str, options: Figures, share: float, must: float) -> Speed:
    theirs = peer("conda", "torch_sequences", "epoch", model=model, split=split, share=share, **options)
    seconds = ours("train", split, recipe={"model": model, "options": options | PLAIN}, rounds=1)["seconds"]
    return Speed(
        f"an epoch of {model}, batch {options['batch']:,}, {split}",
        f"PyTorch ({theirs['settings']})",
        theirs["epoch"],
        seconds / PLAIN["epochs"],
        must,
        f"the peer timed over {share:.0%} of an epoch",
    )


def click() -> Speed:
    figures = ours("clicks", "yoochoose", recipe={"model": "gru4rec", "options": GRU4REC | PLAIN})
    theirs = peer("conda", "torch_sequences", "click", items=figures["items"], factors=GRU4REC["factors"])
    return Speed(
        f"a click in and a top-20 out, gru4rec, {figures['items']:,} items, in memory",
        f"PyTorch ({theirs['settings']})",
        theirs["seconds"],
        figures["seconds"],
        20,
        "ours also stores the event",
    )


def rows() -> Iterator[Speed]:
    yield epoch("gru4rec", "yoochoose", GRU4REC, share=0.05, must=4)
    yield epoch("narm", "yoochoose", NARM, share=0.1, must=5)
    yield epoch("sasrec", "ml-1m-next", SASREC, share=0.1, must=5)
    yield click()
