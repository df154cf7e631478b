"""NeuMF in PyTorch. It takes the same short cuts as ours: one table a side, and a user's work done once for a like
and its negatives."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from harness import Figures
from torch import Tensor, nn
from torch_training import Likes, Network, Settings, measure


class NeuMF(Network):
    def __init__(self, likes: Likes, factors: int, negatives: int, settings: Settings) -> None:
        super().__init__()
        self.likes, self.negatives = likes, negatives
        self.parts = [factors, 2 * factors]
        self.users, self.items = (nn.Embedding(n, 3 * factors, sparse=settings.sparse) for n in likes.matrix.shape)
        for table in (self.users, self.items):
            nn.init.normal_(table.weight, std=0.01)
        self.from_user = nn.Linear(2 * factors, 2 * factors)
        self.from_item = nn.Linear(2 * factors, 2 * factors, bias=False)
        self.second = nn.Linear(2 * factors, factors)
        self.output = nn.Linear(2 * factors, 1)

    def logits(self, users: Tensor, items: Tensor) -> Tensor:
        """For a column of users, and a row of items for each."""
        user_gmf, user_mlp = self.users(users).split(self.parts, -1)
        item_gmf, item_mlp = self.items(items).split(self.parts, -1)
        hidden = F.relu(self.second(F.relu(self.from_user(user_mlp) + self.from_item(item_mlp))))
        return self.output(torch.cat([user_gmf * item_gmf, hidden], -1)).squeeze(-1)

    def forward(self, users: Tensor, items: Tensor) -> Tensor:
        labels = torch.zeros(items.shape)
        labels[:, 0] = 1
        return F.binary_cross_entropy_with_logits(self.logits(users, items), labels, reduction="sum")

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        order = torch.randperm(len(self.likes.users))
        users = self.likes.users[order]
        items = torch.stack([self.likes.items[order], *(self.likes.negatives(users) for _ in range(self.negatives))], 1)
        likes_in_batch = size // (1 + self.negatives)
        return zip(users[:, None].split(likes_in_batch), items.split(likes_in_batch), strict=True)

    def scores(self, user: int) -> Tensor:
        return self.logits(torch.tensor([[user]]), torch.arange(self.items.num_embeddings)[None])[0]


def neumf(split: str, factors: int, negatives: int, batch: int, learning_rate: float, epochs: int) -> Figures:
    likes = Likes(split)
    return measure(likes, lambda how: NeuMF(likes, factors, negatives, how), batch, learning_rate, epochs, 200)
