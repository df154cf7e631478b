"""tomotopy's LDA on the words that our sampler reads. It has no switch to draw, and so less to do for each word."""

import json
import time
import warnings
from pathlib import Path

import tomotopy
from harness import THREADS, Figures

warnings.filterwarnings("ignore", "The training result may differ")


def lda(file: str, topics: int, sweeps: int) -> Figures:
    """With the fastest of its ways to use the threads."""
    words = json.loads(Path(file).read_text())
    documents = [
        [str(word) for sentence in sentences for word in sentence if not words["is_stop"][word]]
        for _, _, sentences in words["train"]
    ]

    def run(scheme: str) -> Figures:
        model = tomotopy.LDAModel(k=topics, alpha=0.1, eta=0.01, seed=0)
        model.optim_interval = 0
        for document in filter(None, documents):
            model.add_doc(document)
        model.train(0, workers=1)
        start = time.perf_counter()
        model.train(sweeps, workers=1 if scheme == "NONE" else THREADS, parallel=tomotopy.ParallelScheme[scheme])
        seconds = (time.perf_counter() - start) / sweeps
        tops = [[int(word) for word, _ in model.get_topic_words(topic)] for topic in range(topics)]
        return {"seconds": seconds, "tops": tops, "settings": f"{tomotopy.isa}, {scheme.lower()}"}

    return min((run(scheme) for scheme in ("NONE", "COPY_MERGE", "PARTITION") * 2), key=lambda run: run["seconds"])
