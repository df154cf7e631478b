"""CDAE and Mult-VAE in PyTorch."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from harness import Figures
from torch import Tensor, nn
from torch_training import Likes, Network, Settings, measure

DROPOUT = 0.5


class Autoencoder(Network):
    """A batch is some users, and their likes as (place in the batch, item)."""

    def __init__(self, likes: Likes, factors: int, settings: Settings) -> None:
        super().__init__()
        self.likes, self.reads_rows = likes, settings.sparse
        self.table = nn.Parameter(nn.init.xavier_uniform_(torch.empty(len(likes.item_rows), factors)))
        self.bias = nn.Parameter(torch.zeros(factors))
        self.decoder = nn.Linear(factors, len(likes.item_rows))

    def batch_of(self, users: Tensor) -> tuple[Tensor, ...]:
        counts = self.likes.counts[users]
        places = torch.repeat_interleave(counts)
        entries = torch.arange(len(places)) + (self.likes.starts[users] - counts.cumsum(0) + counts)[places]
        return users, places, self.likes.items[entries]

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        return map(self.batch_of, torch.randperm(len(self.likes.user_rows)).split(size))

    def first_layer(self, users: Tensor, places: Tensor, items: Tensor) -> Tensor:
        scale = self.likes.counts[users, None].rsqrt()
        if self.training:
            kept = torch.rand(len(items)) >= DROPOUT
            places, items, scale = places[kept], items[kept], scale / (1 - DROPOUT)
        if self.reads_rows:
            total = F.embedding_bag(items, self.table, torch.searchsorted(places, torch.arange(len(users))), mode="sum")
        else:
            rows = torch.zeros(len(users), len(self.table))
            rows[places, items] = 1
            total = rows @ self.table
        return scale * total + self.bias

    def logits(self, users: Tensor, places: Tensor, items: Tensor) -> Tensor:
        raise NotImplementedError

    def scores(self, user: int) -> Tensor:
        return self.logits(*self.batch_of(torch.tensor([user])))[0]


class Cdae(Autoencoder):
    def __init__(self, likes: Likes, factors: int, negatives: int, settings: Settings) -> None:
        super().__init__(likes, factors, settings)
        self.negatives = negatives
        self.nodes = nn.Embedding(len(likes.user_rows), factors)
        nn.init.normal_(self.nodes.weight, std=0.01)

    def logits(self, users: Tensor, places: Tensor, items: Tensor) -> Tensor:
        nodes = self.nodes(users)
        if self.training:
            nodes = nodes * (torch.rand(len(users), 1) >= DROPOUT)
        return self.decoder(torch.sigmoid(self.first_layer(users, places, items) + nodes))

    def forward(self, users: Tensor, places: Tensor, items: Tensor) -> Tensor:
        # Scoring every item and picking from that is several times faster here than gathering the decoder's rows.
        logits = self.logits(users, places, items)
        others = places.repeat(self.negatives)
        first = logits.shape[1] * torch.cat([places, others])
        picked = logits.flatten().gather(0, first + torch.cat([items, self.likes.negatives(users[others])]))
        labels = torch.zeros(len(picked))
        labels[: len(items)] = 1
        return F.binary_cross_entropy_with_logits(picked, labels, reduction="sum")


class MultVae(Autoencoder):
    def __init__(self, likes: Likes, factors: int, latent: int, settings: Settings) -> None:
        super().__init__(likes, factors, settings)
        self.to_latent = nn.Linear(factors, 2 * latent)
        self.from_latent = nn.Linear(latent, factors)
        self.users_seen = 0

    def encode(self, users: Tensor, places: Tensor, items: Tensor) -> Tensor:
        return self.to_latent(torch.tanh(self.first_layer(users, places, items)))

    def decode(self, latent: Tensor) -> Tensor:
        return self.decoder(torch.tanh(self.from_latent(latent)))

    def logits(self, users: Tensor, places: Tensor, items: Tensor) -> Tensor:
        return self.decode(self.encode(users, places, items).chunk(2, 1)[0])

    def forward(self, users: Tensor, places: Tensor, items: Tensor) -> Tensor:
        mean, log_variance = self.encode(users, places, items).float().chunk(2, 1)
        logits = self.decode(mean + torch.randn_like(mean) * torch.exp(log_variance / 2))
        divergence = (log_variance.exp() + mean**2 - 1 - log_variance).sum() / 2
        weight = 0.2 * min(1, self.users_seen / len(self.likes.user_rows) / 20)
        self.users_seen += len(users)
        return weight * divergence - F.log_softmax(logits, 1)[places, items].float().sum()


def cdae(split: str, factors: int, negatives: int, batch: int, learning_rate: float, epochs: int) -> Figures:
    likes = Likes(split)
    return measure(likes, lambda how: Cdae(likes, factors, negatives, how), batch, learning_rate, epochs, 24)


def mult_vae(split: str, factors: int, latent: int, batch: int, learning_rate: float, epochs: int) -> Figures:
    likes = Likes(split)
    return measure(likes, lambda how: MultVae(likes, factors, latent, how), batch, learning_rate, epochs, 12)
