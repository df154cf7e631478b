"""Every model and call on an odd generated shop and on one ten times its size, to find costs that outgrow their job."""

import os
import tempfile
from collections.abc import Iterator
from unittest.mock import patch

from harness import BUILD, Figures, Line, duration, ours

SIZES = (100_000, 1_000_000)
COLUMNS = ("train", "query", "after a click", "heavy user", "similar", "explain", "predict")


def with_growth(small: float, large: float) -> str:
    return f"{duration(large)} ({large / small:.1f}x)"


def models() -> Iterator[Line]:
    small, large = (ours("sweep-models", events=size, factors=96) for size in SIZES)
    for model, times in large.items():
        cells = {name: with_growth(small[model][name], times[name]) if name in times else "" for name in COLUMNS}
        yield Line({"Model": model} | cells)


def calls() -> Iterator[Line]:
    def run(size: int) -> Figures:
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            return dict(ours("sweep-calls", events=size, factors=96, folder=folder)["calls"])

    small, large = map(run, SIZES)
    for call, seconds in large.items():
        yield Line({"Call": call, "Time": with_growth(small[call], seconds)})


def machines() -> Iterator[Line]:
    """The larger shop on fewer threads, and without AVX-512."""
    lesser_cpu = {"RECSYS_CPU": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
    for model, factors in (("als", 32), ("als", 256), ("ease", 0), ("bpmf", 0), ("mult-dae", 0), ("sasrec", 0)):
        cells = {"Model": f"{model}, {factors} factors" if factors else model}
        for label, threads, env in (("Two threads", 2, {}), ("One thread", 1, {}), ("AVX2", 2, lesser_cpu)):
            with patch.dict(os.environ, env):
                times = ours("sweep-models", events=SIZES[1], factors=factors, models=[model], threads=threads)[model]
            cells[label] = f"{duration(times['train'])}; {duration(times['after a click'])}"
        yield Line(cells)
