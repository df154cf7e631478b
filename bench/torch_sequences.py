"""GRU4Rec, NARM and SASRec in PyTorch, with the savings that ours have: one pass for all of a sequence's prefixes, no
loss at padding, and only the sampled items scored."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator

import torch
from harness import Figures, best_seconds, read_split
from torch import Tensor, nn
from torch.nn import functional
from torch_training import Network, Settings, seconds_for, steps

torch.sparse.check_sparse_tensor_invariants.disable()  # As by default, but without the warning.


class Sequences:
    """A split's training events, cut into windows of at most `length` steps. Its files are in order of time."""

    def __init__(self, split: str, length: int) -> None:
        rows: dict[str, int] = {}
        sequences = defaultdict(list)
        for event in read_split(split):
            sequences[event.get("session") or event["user"]].append(rows.setdefault(event["item"], len(rows)))
        self.windows = [
            items[max(0, end - length - 1) : end]
            for items in sequences.values()
            for end in range(len(items), 1, -length)
        ]
        self.steps = sum(len(window) - 1 for window in self.windows)
        self.counts = torch.tensor(list(itertools.chain(*sequences.values()))).bincount().float()


class NextItem(Network):
    """One table for input and output, and a softmax over the target and negatives that the batch shares."""

    def __init__(self, data: Sequences, settings: Settings, factors: int, samples: int) -> None:
        super().__init__()
        self.data = data
        self.samples = samples
        self.table = nn.Embedding(len(data.counts), factors, sparse=settings.sparse)
        nn.init.normal_(self.table.weight, std=0.02)
        self.chances = data.counts.sqrt() / data.counts.sqrt().sum()
        self.ends = self.chances.cumsum(0)[:-1]
        self.steps_taken = 0

    def draw(self) -> Tensor:
        return torch.searchsorted(self.ends, torch.rand(self.samples))

    def loss(self, vectors: Tensor, targets: Tensor) -> Tensor:
        self.steps_taken += len(targets)
        if self.samples >= len(self.chances):
            return functional.cross_entropy(vectors @ self.table.weight.T, targets, reduction="sum")
        drawn = self.draw()
        own = (vectors * self.table(targets)).sum(1)
        others = functional.linear(vectors, self.table(drawn), -(self.samples * self.chances[drawn]).log())
        return (torch.logaddexp(own, others.logsumexp(1)) - own).sum()

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        """Of about `size` steps. Each holds windows of like length, so that little is padding."""
        windows = random.sample(self.data.windows, len(self.data.windows))
        batches: list[list[list[int]]] = [[]]
        filled = 0
        for window in sorted(windows, key=len, reverse=True):
            if filled >= size:
                batches.append([])
                filled = 0
            batches[-1].append(window)
            filled += len(window) - 1
        for batch in random.sample(batches, len(batches)):
            padded = torch.tensor([window + [-1] * (len(batch[0]) - len(window)) for window in batch])
            yield padded[:, :-1].clamp(min=0), padded[:, 1:]


class Gru4Rec(NextItem):
    def __init__(self, data: Sequences, settings: Settings, factors: int, samples: int) -> None:
        super().__init__(data, settings, factors, samples)
        self.bias = nn.Embedding(len(data.counts), 1, sparse=settings.sparse)
        self.cell = nn.GRUCell(factors, factors)
        self.dropout = nn.Dropout(0.25)

    def optimizers(self, rate: float) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adagrad(self.parameters(), rate, fused=not self.table.sparse)]

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        """Session-parallel."""
        turns = [
            (*pair, step > 0) for window in self.data.windows for step, pair in enumerate(itertools.pairwise(window))
        ]
        lanes = torch.tensor(turns[: len(turns) // size * size]).view(size, -1, 3).permute(1, 2, 0).contiguous()
        self.hidden = torch.zeros(size, self.cell.hidden_size)
        return map(tuple, lanes)

    def forward(self, items: Tensor, targets: Tensor, goes_on: Tensor) -> Tensor:
        self.steps_taken += len(items)
        scored = torch.cat([targets, self.draw()])
        inputs, outputs = self.table(torch.cat([items, scored])).split([len(items), len(scored)])
        hidden = self.cell(self.dropout(inputs), self.hidden * goes_on[:, None])
        self.hidden = hidden.detach()
        scores = functional.linear(self.dropout(hidden), outputs, self.bias(scored)[:, 0] - self.chances[scored].log())
        return functional.cross_entropy(scores, torch.arange(len(items)), reduction="sum")


class Narm(NextItem):
    def __init__(self, data: Sequences, settings: Settings, factors: int, samples: int, units: int) -> None:
        super().__init__(data, settings, factors, samples)
        self.gru = nn.GRU(factors, units, batch_first=True)
        self.to_attention = nn.Linear(units, 2 * units, bias=False)
        self.attention = nn.Linear(units, 1, bias=False)
        self.decoder = nn.Linear(2 * units, factors, bias=False)

    def forward(self, items: Tensor, targets: Tensor) -> Tensor:
        states, _ = self.gru(functional.dropout(self.table(items), 0.25))
        queries, keys = self.to_attention(states).chunk(2, -1)
        scores = self.attention((queries[:, :, None] + keys[:, None]).sigmoid())[..., 0]
        local = (scores + torch.full(scores.shape[1:], -math.inf).triu(1)).softmax(-1) @ states
        real = targets >= 0
        return self.loss(self.decoder(functional.dropout(torch.cat([local, states], -1)[real], 0.5)), targets[real])


class Block(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.to_attention = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.from_attention = nn.Linear(width, width, bias=False)
        self.inner = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(width, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor) -> Tensor:
        attended = functional.scaled_dot_product_attention(*self.to_attention(x)[:, None].chunk(3, -1), is_causal=True)
        x = x + self.from_attention(attended[:, 0])
        return x + self.inner(x)


class SasRec(NextItem):
    def __init__(self, data: Sequences, settings: Settings, factors: int, samples: int) -> None:
        super().__init__(data, settings, factors, samples)
        self.positions = nn.Parameter(0.02 * torch.randn(max(map(len, data.windows)), factors))
        self.body = nn.Sequential(nn.Dropout(0.1), Block(factors, 0.1), Block(factors, 0.1), nn.LayerNorm(factors))

    def forward(self, items: Tensor, targets: Tensor) -> Tensor:
        x = self.table(items) * math.sqrt(self.table.embedding_dim) + self.positions[: items.shape[1]]
        real = targets >= 0
        return self.loss(self.body(x)[real], targets[real])


def epoch(model: str, split: str, length: int, batch: int, learning_rate: float, share: float, **sizes: int) -> Figures:
    """The time of an epoch at the fastest of the settings, from `share` of one."""
    data = Sequences(split, length)
    makers: dict[str, Callable[..., NextItem]] = {"gru4rec": Gru4Rec, "narm": Narm, "sasrec": SasRec}
    is_sampled = sizes["samples"] < len(data.counts)

    def trial(settings: Settings) -> float:
        random.seed(0)
        network = makers[model](data, settings, **sizes)
        run = steps(network, settings, batch, learning_rate, epochs=1)
        count = math.ceil(share * data.steps / batch)
        seconds_for(itertools.islice(run, math.ceil(count / 4)))
        network.steps_taken = 0
        return seconds_for(itertools.islice(run, count)) * data.steps / network.steps_taken

    choices = [Settings(sparse, bf16) for sparse in {False, is_sampled} for bf16 in (False, True)]
    seconds, settings = min((trial(settings), str(settings)) for settings in choices)
    return {"epoch": seconds, "settings": settings}


@torch.inference_mode()
def click(items: int, factors: int) -> Figures:
    """One step of a kept state, and the top 20, on one thread. The time does not depend on the weights."""
    torch.set_num_threads(1)
    clicks = torch.randint(items, (500,)).tolist()

    def seconds_in(dtype: torch.dtype) -> float:
        table, bias = torch.randn(items, factors, dtype=dtype), torch.randn(items, dtype=dtype)
        cell = nn.GRUCell(factors, factors, dtype=dtype)

        def serve() -> None:
            hidden = torch.zeros(factors, dtype=dtype)
            for item in clicks:
                hidden = cell(table[item], hidden)
                torch.addmv(bias, table, hidden).topk(20).indices.tolist()

        return best_seconds(serve) / len(clicks)

    seconds, settings = min((seconds_in(torch.float32), "f32"), (seconds_in(torch.bfloat16), "bf16"))
    return {"seconds": seconds, "settings": settings}
