"""Each model with its default options, scored on a fixed split's test file by the independent judge."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from harness import Line, judge


@dataclass
class Quality:
    model: str
    split: str
    metric: str
    must: float
    quick: bool = False  # Checked by every run of the tests.
    options: dict[str, str] = field(default_factory=dict)
    value: float = 0
    train_seconds: float = 0

    @property
    def holds(self) -> bool:
        # The rating splits are small, and so noisy.
        return self.value <= self.must + 0.003 if self.metric == "rmse" else self.value >= self.must

    def cells(self) -> dict[str, str]:
        return {
            "Model": " ".join([self.model, *map("=".join, self.options.items())]),
            "Split": self.split,
            "Metric": self.metric,
            "Ours": f"{self.value:.4f}",
            "Target": f"{self.must:.3f}" + ("" if self.holds else " MISSED"),
            "Training": f"{self.train_seconds:.1f} s",
        }


TARGETS = [
    Quality("popular", "ml-1m-ncf", "recall@10", 0.44, quick=True),
    Quality("item-knn", "ml-1m-topn", "ndcg@10", 0.245, quick=True),
    Quality("als", "ml-1m-topn", "ndcg@10", 0.320, quick=True),
    Quality("als", "gowalla", "ndcg@20", 0.135),
    Quality("ease", "ml-1m-topn", "ndcg@10", 0.330, quick=True),
    Quality("ease", "steam", "ndcg@10", 0.395, quick=True),
    Quality("session-knn", "diginetica", "recall@20", 0.46, quick=True),
    Quality("bpr", "ml-1m-topn", "ndcg@10", 0.275, quick=True),
    Quality("fism", "ml-1m-topn", "ndcg@10", 0.255),
    Quality("mf", "ml-1m-rating", "rmse", 0.850, quick=True),
    Quality("svd++", "ml-1m-rating", "rmse", 0.850),
    Quality("gmf", "ml-1m-ncf", "ndcg@10", 0.420),
    Quality("mlp", "ml-1m-ncf", "ndcg@10", 0.410),
    Quality("neumf", "ml-1m-ncf", "ndcg@10", 0.430),
    Quality("cdae", "ml-1m-topn", "ndcg@10", 0.305, quick=True),
    Quality("autoencoder", "ml-1m-topn", "ndcg@10", 0.255),
    Quality("mult-dae", "ml-1m-topn", "ndcg@10", 0.275),
    Quality("mult-vae", "ml-1m-topn", "ndcg@10", 0.275),
    Quality("autorec", "ml-1m-rating", "rmse", 0.840, quick=True),
    Quality("gru4rec", "yoochoose", "recall@20", 0.710),
    Quality("gru4rec", "diginetica", "recall@20", 0.520),
    Quality("narm", "yoochoose", "recall@20", 0.690),
    Quality("narm", "diginetica", "recall@20", 0.505),
    Quality("sasrec", "ml-1m-next", "ndcg@10", 0.170),
    Quality("sasrec", "beauty-next", "ndcg@10", 0.045),
    Quality("time-svd++", "ml-100k-future", "rmse", 0.940, quick=True),
    Quality("rrn", "ml-100k-future", "rmse", 0.940, quick=True),
    Quality("youtube", "ml-1m-next", "ndcg@10", 0.080, options={"ranker": "false"}),
    Quality("youtube", "ml-1m-next", "ndcg@10", 0.100),
    Quality("a3ncf", "patio", "rmse", 0.997, quick=True),
    Quality("a3ncf", "baby", "rmse", 1.077, quick=True),
    Quality("a3ncf", "instruments", "rmse", 0.862, quick=True),
    Quality("hss", "instruments", "rmse", 0.865),
]


def rows(only_quick: bool = False) -> Iterator[Quality]:
    for row in TARGETS:
        if row.quick or not only_quick:
            figures = judge(row.split, row.model, **row.options)
            row.value, row.train_seconds = figures[row.metric], figures["train_s"]
            yield row


def cdae_ablations() -> Iterator[Line]:
    noises = ["dropout=0", "dropout=0.2", "dropout=0.8", "dropout=1", "dropout=0 noise=0.1"]
    for change in ["", *noises, "user_node=false", "tied=true", "loss=log", "loss=log objective=pairwise"]:
        figures = judge("ml-1m-topn", "cdae", **dict(setting.split("=") for setting in change.split()))
        yield Line({"Change": change or "none", "ndcg@10": f"{figures['ndcg@10']:.3f}"})
