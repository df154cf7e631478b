"""youtube's two stages in PyTorch, with the same layers and the same short cuts as ours."""

import functools
import itertools
from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as F
from harness import Figures, best_seconds, read_split
from torch import Tensor, nn
from torch_training import Likes, Network, Settings, measure, seconds_for, steps

WATCHES = 50
EXAMPLES_PER_USER = 50
SEGMENTS = 24
GROUP = 40


class FirstStage(Network):
    def __init__(self, likes: Likes, order: Tensor, factors: int, samples: int, settings: Settings) -> None:
        """`order` has each user's items, oldest first, from `likes.starts` on."""
        super().__init__()
        self.likes, self.order, self.samples = likes, order, samples
        items = len(likes.item_rows)
        self.inputs = nn.EmbeddingBag(items + 1, factors, sparse=settings.sparse, padding_idx=items)
        self.outputs = nn.Embedding(items, factors, sparse=settings.sparse)
        for table in (self.inputs, self.outputs):
            nn.init.normal_(table.weight, std=0.1)
        self.tower = nn.Sequential(
            nn.Linear(2 * factors + 3, 4 * factors),
            nn.ReLU(),
            nn.Linear(4 * factors, 2 * factors),
            nn.ReLU(),
            nn.Linear(2 * factors, factors),
        )
        self.chances = F.normalize(order.bincount(minlength=items) ** 0.75, p=1, dim=0)

    def watches_before(self, users: Tensor, places: Tensor) -> Tensor:
        earlier = places[:, None] + torch.arange(-WATCHES, 0)
        watches = self.order[(self.likes.starts[users, None] + earlier).clamp(min=0)]
        return watches.masked_fill(earlier < 0, len(self.chances))

    def encode(self, watches: Tensor, ages: Tensor) -> Tensor:
        means = F.dropout(torch.cat([self.inputs(watches), self.inputs(watches[:, -1:])], 1), 0.1, self.training)
        return self.tower(torch.cat([means, ages, ages**2, ages.sqrt()], 1))

    def forward(self, users: Tensor, places: Tensor) -> Tensor:
        ages = ((self.likes.counts[users] - 1 - places) / self.likes.counts.max())[:, None]
        vectors = self.encode(self.watches_before(users, places), ages)
        targets = self.order[self.likes.starts[users] + places]
        rivals = torch.multinomial(self.chances, self.samples, replacement=True)
        scores = F.linear(vectors, self.outputs(rivals), -(self.samples * self.chances[rivals]).log())
        own = (vectors * self.outputs(targets)).sum(1, keepdim=True)
        logits = torch.cat([own, scores.masked_fill(rivals == targets[:, None], -1e4)], 1)
        return F.cross_entropy(logits, torch.zeros_like(targets), reduction="sum")

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        users = torch.repeat_interleave(self.likes.counts.clamp(max=EXAMPLES_PER_USER))
        users = users[torch.randperm(len(users))]
        places = (torch.rand(len(users)) * self.likes.counts[users]).long()
        return zip(users.split(size), places.split(size), strict=True)

    def scores(self, user: int) -> Tensor:
        users = torch.tensor([user])
        vector = self.encode(self.watches_before(users, self.likes.counts[users]), torch.zeros(1, 1))
        return self.outputs.weight @ vector[0]


def first_stage(split: str, factors: int, samples: int, batch: int, learning_rate: float, epochs: int) -> Figures:
    likes = Likes(split)
    events = sorted(read_split(split), key=lambda event: (likes.user_rows[event["user"]], int(event["time"])))
    order = torch.tensor([likes.item_rows[event["item"]] for event in events])
    return measure(likes, lambda how: FirstStage(likes, order, factors, samples, how), batch, learning_rate, epochs, 30)


class Ranker(Network):
    """On random features, which cost what any others do."""

    def __init__(self, items: int, width: int, hidden: int, embeddings: int, settings: Settings) -> None:
        super().__init__()
        self.items, self.width = items, width
        self.knots = torch.randn(width, SEGMENTS + 1).sort().values
        self.slopes = F.pad(1 / (SEGMENTS * self.knots.diff()), (1, 1))
        self.offsets = F.pad(torch.linspace(0, 1, SEGMENTS + 1) - self.slopes[:, 1:] * self.knots, (1, 0))
        self.ids = nn.EmbeddingBag(items, embeddings, sparse=settings.sparse)
        self.blend = nn.Linear(width, 1)
        self.from_asker = nn.Linear(2 * embeddings, hidden)
        self.from_item = nn.Linear(4 * width + embeddings, hidden, bias=False)
        self.tower = nn.Sequential(nn.ReLU(), nn.Linear(hidden, hidden // 2), nn.ReLU(), nn.Linear(hidden // 2, 1))

    def logits(self, latest: Tensor, items: Tensor, features: Tensor) -> Tensor:
        """`features` has a row for each feature, since that suits the search for its segment."""
        segments = torch.searchsorted(self.knots, features)
        levels = torch.addcmul(self.offsets.gather(1, segments), self.slopes.gather(1, segments), features).clamp_(
            min=0
        )
        x = torch.cat([features.clamp(-6, 6), levels, levels * levels, levels.sqrt()]).T
        hidden = self.from_item(torch.cat([x, self.ids(items.view(-1, 1))], 1)).view(*items.shape, -1)
        asker = self.from_asker(torch.cat([self.ids(latest[:, :1]), self.ids(latest)], 1))
        return self.tower(hidden + asker[:, None]).flatten() + self.blend(x[:, : self.width]).flatten()

    def forward(self, latest: Tensor, items: Tensor, features: Tensor, gains: Tensor) -> Tensor:
        logits = self.logits(latest, items, features)
        return ((1 + gains) * F.softplus(logits) - gains * logits).sum()

    def example(self, askers: int, rows: int) -> tuple[Tensor, Tensor, Tensor]:
        ids = functools.partial(torch.randint, self.items)
        return ids((askers, 20)), ids((askers, rows)), torch.randn(self.width, askers * rows)

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        return itertools.repeat((*self.example(size, GROUP), (torch.rand(size * GROUP) < 1 / GROUP).float()))


def ranker(items: int, width: int, hidden: int, embeddings: int, batch: int, candidates: int) -> Figures:
    def step(settings: Settings) -> float:
        run = steps(Ranker(items, width, hidden, embeddings, settings), settings, batch, 0.003, 1)
        seconds_for(itertools.islice(run, 5))
        return min(seconds_for(itertools.islice(run, 50)) for _ in range(3)) / 50

    @torch.inference_mode()
    def rank(bf16: bool) -> float:
        network = Ranker(items, width, hidden, embeddings, Settings(sparse=False, bf16=bf16))
        example = network.example(1, candidates)
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            return best_seconds(lambda: [network.logits(*example) for _ in range(300)]) / 300

    def fastest(trial: Callable[[Settings], float]) -> tuple[float, str]:
        return min(
            (trial(how), str(how)) for how in itertools.starmap(Settings, itertools.product((False, True), repeat=2))
        )

    training = fastest(step)
    torch.set_num_threads(1)
    return {"step": training, "ranking": min((rank(bf16), "bf16" if bf16 else "f32") for bf16 in (False, True))}
