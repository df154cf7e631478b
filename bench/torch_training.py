"""What the PyTorch peers share: the likes as tensors, the training loop, and the search for its fastest settings."""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import torch
from harness import THREADS, Figures, read_split, score
from torch import Tensor, nn

torch.set_num_threads(THREADS)
torch.set_flush_denormal(True)


class Likes:
    """A split's training events: as pairs sorted by user, and as a matrix."""

    def __init__(self, split: str) -> None:
        self.split = split
        self.user_rows: dict[str, int] = {}
        self.item_rows: dict[str, int] = {}
        pairs = [
            (
                self.user_rows.setdefault(event["user"], len(self.user_rows)),
                self.item_rows.setdefault(event["item"], len(self.item_rows)),
            )
            for event in read_split(split)
        ]
        self.matrix = torch.zeros(len(self.user_rows), len(self.item_rows), dtype=torch.bool)
        self.matrix[tuple(torch.tensor(pairs).T)] = True
        self.users, self.items = self.matrix.nonzero().T.contiguous()
        self.counts = self.matrix.sum(1)
        self.starts = self.counts.cumsum(0) - self.counts

    def negatives(self, users: Tensor) -> Tensor:
        """For each of `users`, an item that they have not liked."""
        items = torch.randint(len(self.item_rows), users.shape)
        again = self.matrix[users, items].nonzero()[:, 0]
        if len(again):
            items[again] = self.negatives(users[again])
        return items


@dataclass(frozen=True)
class Settings:
    """Ways to run one network, of which the fastest depends on the machine."""

    sparse: bool  # Tables are read, or updated, by rows rather than whole.
    bf16: bool

    def __str__(self) -> str:
        return f"{'sparse' if self.sparse else 'dense'}, {'bf16' if self.bf16 else 'f32'}"


class Network(nn.Module):
    """`forward` takes a batch and returns its summed loss."""

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        """One shuffled epoch."""
        raise NotImplementedError

    def scores(self, user: int) -> Tensor:
        """Of every item."""
        raise NotImplementedError

    def optimizers(self, rate: float) -> list[torch.optim.Optimizer]:
        by_rows = [module.weight for module in self.modules() if getattr(module, "sparse", False)]
        whole = [weights for weights in self.parameters() if all(weights is not table for table in by_rows)]
        return [
            torch.optim.Adam(whole, rate, fused=True),
            *([torch.optim.SparseAdam(by_rows, rate)] if by_rows else []),
        ]


AnyNetwork = TypeVar("AnyNetwork", bound=Network)


def steps(network: Network, settings: Settings, batch: int, rate: float, epochs: int) -> Iterator[None]:
    """Trains, and yields after each step."""
    optimizers = network.optimizers(rate)
    for _ in range(epochs):
        for examples in network.batches(batch):
            with torch.autocast("cpu", torch.bfloat16, enabled=settings.bf16):
                loss = network(*examples)
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
            yield


def seconds_for(run: Iterator[None]) -> float:
    start = time.perf_counter()
    for _ in run:
        pass
    return time.perf_counter() - start


@torch.no_grad()
def judged(network: Network, likes: Likes) -> Figures:
    network.eval()
    names = list(likes.item_rows)

    def answer(query: Figures) -> Figures:
        user = likes.user_rows[query["user"]]
        scores = network.scores(user).masked_fill(likes.matrix[user], -torch.inf)
        known = [likes.item_rows[item] for item in query.get("candidates", []) if item in likes.item_rows]
        rows = torch.tensor(known) if known else torch.arange(len(names))
        best = rows[scores[rows].topk(query["count"]).indices]
        return {"items": [{"item": names[row]} for row in best.tolist()]}

    return score(likes.split, answer)


def train_fastest(
    make: Callable[[Settings], AnyNetwork], batch: int, rate: float, epochs: int, trial_steps: int
) -> tuple[AnyNetwork, Figures]:
    """Tries each of the settings for some steps, and then trains with the fastest."""

    def trial(settings: Settings) -> float:
        run = steps(make(settings), settings, batch, rate, epochs=trial_steps)
        seconds_for(itertools.islice(run, 3))
        return seconds_for(itertools.islice(run, trial_steps))

    fastest = min(itertools.starmap(Settings, itertools.product((False, True), repeat=2)), key=trial)
    torch.manual_seed(0)
    network = make(fastest)
    seconds = seconds_for(steps(network, fastest, batch, rate, epochs))
    return network, {"epoch": seconds / epochs, "settings": str(fastest)}


def measure(
    likes: Likes, make: Callable[[Settings], Network], batch: int, rate: float, epochs: int, trial_steps: int
) -> Figures:
    network, figures = train_fastest(make, batch, rate, epochs, trial_steps)
    return {**figures, **judged(network, likes)}
