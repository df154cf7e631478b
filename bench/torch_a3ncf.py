"""A3NCF in PyTorch, on ready topics, learning what plain biases leave. It is only as wide as the topics are many, where
ours is padded to 16."""

from collections.abc import Iterator

import torch
from harness import Figures, read_split, score
from torch import Tensor, nn
from torch_training import Network, Settings, train_fastest


class Side:
    """Users or items."""

    def __init__(self, split: str, key: str, events: list[dict[str, str]]) -> None:
        table = read_split(split, key + "s")
        self.rows = {row.pop(key): number for number, row in enumerate(table)}
        self.topics = torch.tensor([[float(share) for share in row.values()] for row in table])
        self.of_events = torch.tensor([self.rows[event[key]] for event in events])
        self.biases = torch.zeros(len(table))

    def fit_biases(self, errors: Tensor, zeros: int) -> None:
        sums = self.of_events.bincount(errors, len(self.rows))
        self.biases = sums / (self.of_events.bincount(minlength=len(self.rows)) + zeros)


class A3ncf(Network):
    def __init__(self, sides: tuple[Side, Side], residuals: Tensor, dropout: float, settings: Settings) -> None:
        super().__init__()
        self.sides, self.residuals = sides, residuals
        self.width = width = sides[0].topics.shape[1]
        self.users, self.items = (nn.Embedding(len(side.rows), width, sparse=settings.sparse) for side in sides)
        self.of_users, self.of_items = (nn.Linear(width, width) for _ in sides)
        for table, layer in ((self.users, self.of_users), (self.items, self.of_items)):
            nn.init.normal_(table.weight, std=0.05)
            nn.init.eye_(layer.weight)
            nn.init.constant_(layer.bias, 0.1)
        self.attention = nn.Sequential(nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, width), nn.Softmax(-1))
        self.output = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, 1))

    def predict(self, users: Tensor, items: Tensor, theta: Tensor, phi: Tensor) -> Tensor:
        p, q = self.of_users(theta + self.users(users)).relu(), self.of_items(phi + self.items(items)).relu()
        return self.output(self.attention(torch.cat([theta, phi, p, q], 1)) * p * q * self.width)[:, 0]

    def forward(self, users: Tensor, items: Tensor, theta: Tensor, phi: Tensor, residuals: Tensor) -> Tensor:
        return nn.functional.mse_loss(self.predict(users, items, theta, phi), residuals, reduction="sum")

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        order = torch.randperm(len(self.residuals))
        rows = [side.of_events[order] for side in self.sides]
        topics = [side.topics[some] for side, some in zip(self.sides, rows, strict=True)]
        return zip(*(column.split(size) for column in (*rows, *topics, self.residuals[order])), strict=True)


def a3ncf(split: str, batch: int, learning_rate: float, dropout: float, epochs: int) -> Figures:
    events = read_split(split)
    users, items = sides = Side(split, "user", events), Side(split, "item", events)
    ratings = torch.tensor([float(event["rating"]) for event in events])
    mean = ratings.mean()
    for _ in range(10):
        items.fit_biases(ratings - mean - users.biases[users.of_events], 10)
        users.fit_biases(ratings - mean - items.biases[items.of_events], 5)
    residuals = ratings - mean - users.biases[users.of_events] - items.biases[items.of_events]
    network, figures = train_fastest(
        lambda how: A3ncf(sides, residuals, dropout, how), batch, learning_rate, epochs, 200
    )
    network.eval()

    @torch.no_grad()
    def answer(query: Figures) -> Figures:
        user, item = torch.tensor([users.rows[query["user"]]]), torch.tensor([items.rows[query["predict"]]])
        residual = network.predict(user, item, users.topics[user], items.topics[item])
        return {"rating": (mean + users.biases[user] + items.biases[item] + residual).clamp(1, 5).item()}

    return figures | score(split, answer)
