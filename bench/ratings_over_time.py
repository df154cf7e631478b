"""An epoch of rrn, beside the same networks in PyTorch at the fastest of its settings.

An epoch is a round of subspace descent: each side's network learns and its vectors are worked out afresh, and the
stationary factors move. What comes before the first and after the last is left out on both sides. Ours is the mean
over many rounds, and the peer's is its fastest.
"""

from collections.abc import Iterator

from harness import Speed, judge, ours, peer

SPLIT = "ml-100k-future"
ROUNDS = 10
TIMED_ROUNDS = 40


def rows() -> Iterator[Speed]:
    first = ours("train", SPLIT, recipe={"model": "rrn", "options": {"rounds": 1}}, rounds=1)
    options = first["report"]["recipe"]["options"]
    short, long = (
        ours("train", SPLIT, recipe={"model": "rrn", "options": options | {"rounds": rounds}})["seconds"]
        for rounds in (1, 1 + TIMED_ROUNDS)
    )
    theirs = peer("conda", "torch_rrn", "rrn", split=SPLIT, options=options | {"rounds": ROUNDS})
    rmse = judge(SPLIT, "rrn", rounds=ROUNDS)["rmse"]
    note = f"rmse after {ROUNDS} epochs {rmse:.4f}, the peer's {theirs['rmse']:.4f}"
    seconds = (long - short) / TIMED_ROUNDS
    yield Speed(f"an epoch of rrn, {SPLIT}", f"PyTorch ({theirs['settings']})", theirs["round"], seconds, 5, note)
