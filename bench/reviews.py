"""The review models: their speed beside tomotopy and PyTorch, and their quality beside baselines and ablations.

Both sides get the same words, sizes, batches and rates. An epoch leaves out what comes before the first and after the
last on both sides; ours is the difference between a long and a short training.
"""

import itertools
import json
import math
import random
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, DATA, THREADS, Figures, Line, Speed, best_seconds, output_of, peer, read_split

TEXTS = "instruments"
TOPICS = {"topics": 25, "sweeps": 150}
PLAIN = {"validation": 0, "average": False}
A3NCF = {"batch": 256, "learning_rate": 0.003, "dropout": 0.2, "epochs": 2}
HSS = {"factors": 32, "units": 128, "batch": 64, "learning_rate": 0.005, "dropout": 0.1, "epochs": 4}
WRITING = {"beam": 6, "sentences": 2}


def recsys(*arguments: object) -> str:
    return subprocess.check_output([str(part) for part in (BIN / "recsys", *arguments)], text=True)


@contextmanager
def database(split: str) -> Iterator[Path]:
    """The split's training side, in a folder that may be written to."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bench.db")
        for name, flags in (("train", []), ("items", ["--items"]), ("users", ["--users"])):
            if (file := DATA / split / f"{name}.csv.gz").exists():
                recsys("import", path, file, *flags)
        yield path


def train(path: Path, model: str, options: Figures) -> float:
    settings = [part for name, value in options.items() for part in ("--set", f"{name}={json.dumps(value)}")]
    report = json.loads(recsys("train", path, "--model", model, "--threads", THREADS, "--json", *settings))
    return float(report["seconds"])


def epoch_seconds(path: Path, model: str, options: Figures, epochs: int, rounds: int) -> float:
    """Leaves the model of the `options` in the database."""
    one, many = (min(train(path, model, options | {"epochs": n}) for _ in range(rounds)) for n in (1, epochs))
    if epochs != options["epochs"]:
        train(path, model, options)
    return (many - one) / (epochs - 1)


def evaluate(path: Path, split: str, *models: str) -> Figures:
    """On the split's test file; with no models, of the one that is served."""
    named = [part for model in models for part in ("--model", model)]
    report: Figures = json.loads(recsys("evaluate", path, "--test", DATA / split / "test.csv.gz", "--json", *named))
    return report


def read_words() -> Figures:
    """Our sampler's figures, and each review as [user, item, sentences of numbered words]."""
    users: dict[str, int] = {}
    items: dict[str, int] = {}
    sides = {
        side: sorted(
            (users.setdefault(row["user"], len(users)), items.setdefault(row["item"], len(items)), row["text"])
            for row in read_split(TEXTS, side)
        )
        for side in ("train", "test")
    }
    arguments = json.dumps({"threads": THREADS, **TOPICS})
    return output_of(BIN / "recsys_bench", "topics", arguments, stdin=json.dumps(sides).encode())


def coherence(topics: list[list[int]], words: Figures) -> float:
    """The mean normalised pointwise mutual information of pairs of a topic's top words, over reviews."""
    reviews = [set(itertools.chain(*sentences)) for _, _, sentences in words["train"]]
    having = {word: {i for i, review in enumerate(reviews) if word in review} for word in set(itertools.chain(*topics))}

    def npmi(a: int, b: int) -> float:
        both = len(having[a] & having[b]) / len(reviews)
        return math.log(len(having[a]) * len(having[b]) / len(reviews) ** 2) / math.log(both) - 1 if both else -1

    scores = [npmi(*pair) for topic in topics for pair in itertools.combinations(topic, 2)]
    return sum(scores) / len(scores)


def sweep(words: Figures, file: str) -> Speed:
    theirs = peer("pypi", "reviews_tomotopy", "lda", file=file, **TOPICS)
    used = [word for word, is_stop in enumerate(words["is_stop"]) if not is_stop]
    by_topic = zip(*(words["log_chances"][word] for word in used), strict=True)
    tops = [[word for _, word in sorted(zip(chances, used, strict=True))[-10:]] for chances in by_topic]
    return Speed(
        f"a sweep of {TOPICS['topics']} topics by word, {TEXTS}",
        f"tomotopy's LDA ({theirs['settings']})",
        theirs["seconds"],
        words["seconds"],
        1,
        f"coherence (NPMI) {coherence(tops, words):.3f}, the peer's {coherence(theirs['tops'], words):.3f}",
    )


def a3ncf() -> Speed:
    theirs = peer("conda", "torch_a3ncf", "a3ncf", split="baby", **A3NCF)
    with database("baby") as path:
        seconds = epoch_seconds(path, "a3ncf", A3NCF | PLAIN | {"regularization": 0}, epochs=21, rounds=3)
        rmse = evaluate(path, "baby")["models"][1]["metrics"]["rmse"]["value"]
    note = f"rmse after {A3NCF['epochs']} epochs {rmse:.4f}, the peer's {theirs['rmse']:.4f}"
    work = f"an epoch of a3ncf, batch {A3NCF['batch']}, baby"
    return Speed(work, f"PyTorch ({theirs['settings']})", theirs["epoch"], seconds, 10, note)


def explanation_seconds(path: Path) -> float:
    """What the rule adds to a query on one thread."""
    pairs = read_split(TEXTS, "test")
    file = path.with_name("queries.jsonl")

    def seconds(explain: bool) -> float:
        lines = (json.dumps({"user": pair["user"], "predict": pair["item"], "explain": explain}) for pair in pairs)
        file.write_text("\n".join(lines))
        return best_seconds(lambda: recsys("query", path, file, "--threads", 1))

    return (seconds(explain=True) - seconds(explain=False)) / len(pairs)


def hss(file: str) -> Iterator[Speed]:
    theirs = peer("conda", "torch_hss", "hss", file=file, **HSS, **WRITING)
    with database(TEXTS) as path:
        options = HSS | PLAIN | WRITING | {"regularization": 1e-9}
        seconds = epoch_seconds(path, "hss", options, epochs=int(HSS["epochs"]), rounds=1)
        text = evaluate(path, TEXTS)["writing"]["writers"][-1]["metrics"]
        writing = explanation_seconds(path)
    yield Speed(
        f"an epoch of hss, batch {HSS['batch']}, {TEXTS}",
        f"PyTorch ({theirs['settings']})",
        theirs["epoch"],
        seconds,
        4,
        f"feature coverage after {HSS['epochs']} epochs {text['feature_coverage']:.3f}, "
        f"the peer's {theirs['feature_coverage']:.3f}",
    )
    yield Speed(
        f"one explanation of {WRITING['sentences']} sentences, beam {WRITING['beam']}",
        f"PyTorch ({theirs['writing_settings']})",
        theirs["writing"],
        writing,
        8,
        f"{text['words']:.1f} words, the peer's {theirs['words']:.1f}; the peer checks for no repeats or copied runs",
    )


def rows() -> Iterator[Speed]:
    words = read_words()
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(words, file)
        file.flush()
        yield sweep(words, file.name)
        yield a3ncf()
        yield from hss(file.name)


@dataclass
class Comparison:
    split: str
    name: str
    rmse: float | None = None
    text: Figures | None = None
    holds: bool = True

    def cells(self) -> dict[str, str]:
        shown = ("bleu4", "precision4", "rouge2", "feature_coverage", "distinct", "words")
        return {
            "Split": self.split,
            "Model": self.name + ("" if self.holds else " MISSED"),
            "rmse": f"{self.rmse:.4f}" if self.rmse else "",
            **{name: f"{self.text[name]:.3g}" if self.text else "" for name in shown},
        }


def beats_baselines(texts: dict[str, Figures]) -> bool:
    own, baselines = texts["hss"], (texts["fixed sentence"], texts["drawn sentence"])
    is_better = all(own[name] > other[name] for name in ("bleu4", "feature_coverage") for other in baselines)
    return is_better and own["distinct"] > 0.3


def quality() -> Iterator[Comparison]:
    """With default options, on the test files."""
    ablations = ["a3ncf", "a3ncf attention=false", "a3ncf attention=false topics=false"]
    writers = ["hss", "hss attention=false hierarchy=false denoising=false own_features=false"]
    for split in ("patio", "baby", TEXTS):
        with database(split) as path:
            report = evaluate(path, split, *ablations, *(writers if split == TEXTS else []))
        texts = {writer["name"]: writer["metrics"] for writer in report.get("writing", {}).get("writers", [])}
        for model in report["models"]:
            name = model["name"]
            holds = name != "hss" or beats_baselines(texts)
            yield Comparison(split, name, model["metrics"]["rmse"]["value"], texts.get(name), holds)
        yield from (Comparison(split, name, text=text) for name, text in texts.items() if name.endswith("sentence"))


def explanations() -> Iterator[Line]:
    """For ten pairs drawn from the test file, with default options."""
    pairs = random.Random(0).sample(read_split(TEXTS, "test"), 10)
    with database(TEXTS) as path:
        for model in ("a3ncf", "hss"):
            recsys("train", path, "--model", model, "--slot", model, "--threads", THREADS)

        def reasons(slot: str, item: str, **asker: str) -> Figures:
            file = path.with_name("query.jsonl")
            file.write_text(json.dumps({"predict": item, "slot": slot, "explain": True, **asker}))
            return dict(json.loads(recsys("query", path, file))["explanation"])

        for pair in pairs:
            aspect = reasons("a3ncf", pair["item"]).get("aspects", [{"words": []}])[0]
            text = reasons("hss", pair["item"], user=pair["user"]).get("text", "")
            yield Line({"The item's first aspect": ", ".join(aspect["words"]), "What hss wrote": text})
