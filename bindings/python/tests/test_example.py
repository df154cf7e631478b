"""The walk through MovieLens, on generated rows of its layout, and on the real ones where they are present."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
MOVIELENS = Path(os.environ.get("RECSYS_DATA_DIR", ROOT.parent / "shared/data")) / "raw/ml-latest-small"


def walk(folder):
    printed = subprocess.check_output([sys.executable, ROOT / "examples/python/movielens.py", folder], text=True)
    assert len(re.findall(r"ndcg@10 0\.\d+", printed)) == 3
    assert len(re.findall(r"Comedy.*\n +because of \S", printed)) == 5
    assert len(printed.partition("A new user")[2].splitlines()) == 6


def test_on_generated_rows(tmp_path, ratings):
    movies = (f'{item},"Film, The ({1970 + item})",{"Comedy|Drama" if item % 5 else "Action"}\n' for item in range(40))
    (tmp_path / "movies.csv").write_text("movieId,title,genres\n" + "".join(movies))
    rows = ("{user},{item},{rating:.1f},{time:.0f}\n".format(**rating) for rating in ratings)
    (tmp_path / "ratings.csv").write_text("userId,movieId,rating,timestamp\n" + "".join(rows))
    walk(tmp_path)


@pytest.mark.skipif(not MOVIELENS.exists(), reason=f"{MOVIELENS} is missing")
def test_on_movielens():
    walk(MOVIELENS)
