"""Recurrent Recommender Networks in PyTorch, with the inputs and sizes of ours, trained by subspace descent."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from harness import THREADS, Figures, read_split, score
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

torch.set_num_threads(THREADS)
torch.set_flush_denormal(True)

DAY = 86400
SUMMARY = 8
KEYS = ("user", "item")


@dataclass
class Batch:
    """Some sequences, padded to the longest. A slot is a step's place in that rectangle."""

    owners: Tensor
    lengths: Tensor
    summaries: Tensor  # By sequence and step.
    rated: Tensor  # The other side of the ratings that the slots read, in a bag for each.
    weights: Tensor
    offsets: Tensor
    targets: Tensor  # The numbers of the ratings that it predicts,
    slots: Tensor  # and the slot of each.


class Side(nn.Module):
    """The users or the items: their stationary vectors, their LSTM, and their ratings as its sequences."""

    def __init__(self, own: Tensor, other: Tensor, factors: int, embedding: int, hidden: int, dynamic: int) -> None:
        super().__init__()
        self.own, self.other = own, other
        self.counts = own.bincount()
        self.stationary = nn.Parameter(0.03 * torch.randn(len(self.counts), factors))
        self.bias = nn.Parameter(torch.zeros(len(self.counts)))
        self.table = nn.EmbeddingBag(int(other.max()) + 1, embedding, mode="sum")
        self.lstm = nn.LSTM(SUMMARY + embedding, hidden, batch_first=True)
        self.output = nn.Linear(hidden, dynamic)
        nn.init.normal_(self.table.weight, std=0.02)
        nn.init.normal_(self.output.weight, std=0.02)
        nn.init.zeros_(self.output.bias)

    def batches(self, times: Tensor, surprises: Tensor, days: float, size: int, ahead: bool = False) -> list[Batch]:
        """Made once, of sequences of like length so that little is padding. `ahead` adds a step after the end."""
        buckets = (times // (days * DAY)).long()
        first, last = int(buckets.min()), int(buckets.max())
        steps: list[dict[int, list[int]]] = [{} for _ in self.counts]
        for bucket, owner, number in sorted(zip(buckets.tolist(), self.own.tolist(), range(len(times)), strict=True)):
            steps[owner].setdefault(bucket, []).append(number)
        values = surprises.tolist()

        def batch(owners: list[int]) -> Batch:
            longest = max(len(steps[owner]) for owner in owners) + ahead
            summaries, bags, targets = [], [], []
            for owner in owners:
                own = list(steps[owner].items()) + [(last + 1, [])] * ahead
                before: list[int] = []
                earlier, total, count = own[0][0], 0.0, 0
                for bucket, numbers in own + [(last, [])] * (longest - len(own)):
                    latest = sum(values[number] for number in before)
                    total, count = total + latest, count + len(before)
                    clocks = [2 * (min(b, last) - first) / (last - first) - 1 for b in (bucket, earlier)]
                    sizes = [math.log(max(1, bucket - earlier)) / 3, math.log1p(len(before)) / 3, math.log1p(count) / 5]
                    summaries.append([not count, *clocks, *sizes, latest / (len(before) + 2), total / (count + 2)])
                    bags.append(before)
                    targets.append(numbers)
                    before, earlier = numbers, bucket
            read, predicted = (torch.tensor(list(itertools.chain(*x)), dtype=torch.long) for x in (bags, targets))
            in_bag = torch.tensor([len(bag) for bag in bags])
            return Batch(
                torch.tensor(owners),
                torch.tensor([len(steps[owner]) + ahead for owner in owners]),
                torch.tensor(summaries).view(len(owners), longest, SUMMARY),
                self.other[read],
                0.3 * surprises[read] / in_bag.repeat_interleave(in_bag).sqrt(),
                in_bag.cumsum(0) - in_bag,
                predicted,
                torch.repeat_interleave(torch.tensor([len(numbers) for numbers in targets])),
            )

        order = sorted(range(len(steps)), key=lambda owner: -len(steps[owner]))
        return [batch(order[i : i + size]) for i in range(0, len(order), size)]

    def forward(self, batch: Batch, packed: bool) -> Tensor:
        """The dynamic vector of each slot. Padded sequences run in oneDNN's fused LSTM, and packed ones do not."""
        embedded = self.table(batch.rated, batch.offsets, batch.weights).view(*batch.summaries.shape[:2], -1)
        x = torch.cat([batch.summaries, embedded], 2)
        if packed:
            hidden = pad_packed_sequence(self.lstm(pack_padded_sequence(x, batch.lengths, True))[0], True)[0]
        else:
            hidden = self.lstm(x)[0]
        return self.output(hidden).flatten(0, 1)

    def penalty(self, owners: Tensor, on_bias: float) -> Tensor:
        lengths = self.stationary[owners].square().sum(1)
        return 1.1 * ((self.counts[owners] + 10).sqrt() * lengths).sum() + on_bias * self.bias[owners].square().sum()


class Rrn:
    def __init__(self, split: str, sizes: Figures, user_days: float, item_days: float, batch: int) -> None:
        events = read_split(split)
        self.rows = {key: {name: row for row, name in enumerate({e[key]: 0 for e in events})} for key in KEYS}
        users, items = (torch.tensor([self.rows[key][e[key]] for e in events]) for key in KEYS)
        self.times = torch.tensor([float(e["time"]) for e in events], dtype=torch.double)
        ratings = torch.tensor([float(e["rating"]) for e in events])
        self.mean = float(ratings.mean())
        self.ratings = ratings - self.mean
        self.sides = [Side(users, items, **sizes), Side(items, users, **sizes)]
        self.days, self.batch = (user_days, item_days), batch
        self.fit_stationary()
        self.surprises = [self.ratings - other.bias.detach()[other.own] for other in reversed(self.sides)]
        self.dynamic = [torch.zeros(len(events), sizes["dynamic"]) for _ in self.sides]  # By rating.
        for column, side in enumerate(self.sides):
            side.output.bias.data[column] = self.dynamic[column][:, column] = 1
        self.batches = self.all_batches(ahead=False)

    def all_batches(self, ahead: bool) -> list[list[Batch]]:
        inputs = zip(self.sides, self.surprises, self.days, strict=True)
        return [side.batches(self.times, surprises, days, self.batch, ahead) for side, surprises, days in inputs]

    def fit_stationary(self) -> None:
        users, items = self.sides
        optimizer = torch.optim.Adam([users.stationary, users.bias, items.stationary, items.bias], 0.03, fused=True)
        for _ in range(100):
            table = users.stationary @ items.stationary.T + users.bias[:, None] + items.bias
            loss = (table[users.own, items.own] - self.ratings).square().sum()
            everyone = [torch.arange(len(side.counts)) for side in self.sides]
            (loss + users.penalty(everyone[0], 5) + items.penalty(everyone[1], 10)).backward()
            optimizer.step()
            optimizer.zero_grad()

    def rounds(self, rate: float, packed: bool) -> Iterator[None]:
        """Trains, and yields after each round."""
        optimizers = [torch.optim.Adam(side.parameters(), rate, fused=True) for side in self.sides]
        for done in itertools.count():
            for k, (side, other) in enumerate(itertools.permutations(self.sides)):
                optimizers[k].param_groups[0]["lr"] = rate / (1 + 0.1 * done)
                vectors, rest = other.stationary.detach(), self.ratings - other.bias.detach()[other.own]
                for i in torch.randperm(len(self.batches[k])).tolist():
                    batch = self.batches[k][i]
                    sequence = batch.slots // batch.summaries.shape[1]
                    table = side.stationary[batch.owners] @ vectors.T + side.bias[batch.owners, None]
                    predicted = table.flatten().index_select(0, sequence * len(vectors) + other.own[batch.targets])
                    moving = side(batch, packed).index_select(0, batch.slots)
                    predicted = predicted + (moving * self.dynamic[1 - k].index_select(0, batch.targets)).sum(1)
                    loss = (predicted - rest[batch.targets]).square().sum() + side.penalty(batch.owners, 5 + 5 * k)
                    loss.backward()
                    optimizers[k].step()
                    optimizers[k].zero_grad()
                with torch.no_grad():
                    for batch in self.batches[k]:
                        self.dynamic[k][batch.targets] = side(batch, packed).index_select(0, batch.slots)
            yield

    @torch.no_grad()
    def forecast(self) -> Tensor:
        """Every user's rating of every item, just after the end."""
        vectors = []
        for side, batches in zip(self.sides, self.all_batches(ahead=True), strict=True):
            dynamic = torch.empty(len(side.counts), side.output.out_features)
            for batch in batches:
                last_slots = torch.arange(len(batch.owners)) * batch.summaries.shape[1] + batch.lengths - 1
                dynamic[batch.owners] = side(batch, packed=False)[last_slots]
            vectors.append(torch.cat([side.stationary, dynamic], 1))
        return (self.mean + vectors[0] @ vectors[1].T + self.sides[0].bias[:, None] + self.sides[1].bias).clamp(1, 5)


def judged(model: Rrn, split: str) -> Figures:
    ratings = model.forecast()
    users, items = (model.rows[key] for key in KEYS)
    return score(split, lambda query: {"rating": float(ratings[users[query["user"]], items[query["predict"]]])})


def rrn(split: str, options: Figures) -> Figures:
    """Takes our options. Its first rounds try padded and packed sequences, and the rest use the faster."""
    torch.manual_seed(0)
    sizes = {key: options[key] for key in ("factors", "embedding", "hidden")} | {"dynamic": options["dynamic_factors"]}
    model = Rrn(split, sizes, options["user_days"], options["item_days"], options["batch"])

    def fastest_round(packed: bool, rounds: int) -> float:
        times = [time.perf_counter()]
        times += [
            time.perf_counter()
            for _ in itertools.islice(model.rounds(options["network_learning_rate"], packed), rounds)
        ]
        return min(end - start for start, end in itertools.pairwise(times))

    packed = min((False, True), key=lambda packed: fastest_round(packed, 2))
    seconds = fastest_round(packed, options["rounds"] - 4)
    return {"round": seconds, "settings": "packed" if packed else "padded, sorted by length", **judged(model, split)}
