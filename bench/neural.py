"""An epoch of each network, beside the same network in PyTorch at the fastest of its settings.

Both sides train for the same epochs, with the same sizes and rate. Our time is the whole of `recsys_train`, from
reading the events to publishing the model; the peer's is its loop alone.
"""

from collections.abc import Iterator

from harness import Figures, Speed, judge, ours, peer

# What the peers do: every event, no regularisation, and the last weights.
PLAIN = {"validation": 0, "regularization": 0, "average": False}
NEUMF = {"factors": 32, "negatives": 4, "learning_rate": 0.001, "epochs": 2}
CDAE = {"factors": 50, "negatives": 5, "batch": 256, "learning_rate": 0.01, "epochs": 30}
MULT_VAE = {"factors": 600, "latent": 200, "batch": 500, "learning_rate": 0.001, "epochs": 15}


def epoch(model: str, split: str, module: str, shared: Figures, own: Figures, must: float) -> Speed:
    theirs = peer("conda", module, model.replace("-", "_"), split=split, **shared)
    options = shared | PLAIN | own
    seconds = ours("train", split, recipe={"model": model, "options": options})["seconds"]
    ndcg = judge(split, model, **{name: str(value).lower() for name, value in options.items()})["ndcg@10"]
    return Speed(
        f"an epoch of {model}, batch {shared['batch']:,}, {split}",
        f"PyTorch ({theirs['settings']})",
        theirs["epoch"],
        seconds / shared["epochs"],
        must,
        f"ndcg@10 after {shared['epochs']} epochs {ndcg:.4f}, the peer's {theirs['ndcg@10']:.4f}",
    )


def rows() -> Iterator[Speed]:
    for batch, must in ((256, 10), (2048, 5)):
        yield epoch("neumf", "ml-1m-ncf", "torch_ncf", NEUMF | {"batch": batch}, {"pretrain": False}, must)
    yield epoch("cdae", "ml-1m-topn", "torch_autoencoders", CDAE, {"loss": "cross-entropy"}, 5)
    # More samples than items: the whole softmax, as the peer's is.
    yield epoch("mult-vae", "ml-1m-topn", "torch_autoencoders", MULT_VAE, {"samples": 10_000}, 3)
