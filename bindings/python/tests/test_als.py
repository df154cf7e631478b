"""The parts for training across machines, over NumPy's arrays."""

import numpy as np
import pytest

import recsys
from recsys import AlsStep

FACTORS = 4


@pytest.fixture
def likes(engine, ratings):
    """The confidences, as a matrix of visitors by items."""
    engine.add_events(ratings)
    matrix = np.zeros((60, 40), np.float32)
    for row, visitor in zip(matrix, engine.scan("likes"), strict=True):
        row[np.array(visitor["items"], int)] = visitor["confidences"]
    return matrix


@pytest.fixture
def plan(likes):
    totals = {"visitors": 60, "items": 40, "likes": np.count_nonzero(likes), "confidence": likes.sum()}
    return recsys.als_plan(**totals, options={"factors": FACTORS})


def block(matrix):
    rows, columns = matrix.nonzero()
    return {
        "starts": np.searchsorted(rows, np.arange(len(matrix) + 1)).astype(np.uint32),
        "columns": columns.astype(np.int32),
        "confidences": matrix[rows, columns],
        "vectors": np.zeros((len(matrix), FACTORS), np.float32),
    }


def test_the_parts_learn_who_likes_what(engine, likes, plan):
    visitors, items, gram = block(likes), block(likes.T), np.zeros((FACTORS, FACTORS), np.float32)
    recsys.als_solve(plan, AlsStep.START, vectors=items["vectors"], gram=gram)
    for _ in range(plan["options"]["epochs"]):
        recsys.als_solve(plan, AlsStep.VISITORS, **visitors, fixed=items["vectors"], gram=gram)
        recsys.als_solve(plan, AlsStep.ITEMS, **items, fixed=visitors["vectors"], gram=gram)
    np.testing.assert_allclose(gram, items["vectors"].T @ items["vectors"], atol=1e-3)

    assert engine.als_store(plan, range(40), items["vectors"])["model"] == "als"
    for user, answer in enumerate(engine.recommend_batch(range(60), count=3)):
        assert {(found.source, int(found.item) % 2) for found in answer} == {("als", user % 2)}


def test_popularity_carries_over(trained):
    other = recsys.open()
    other.put_popularity(trained.scan("popularity"), trained.describe()["counted_events"])
    assert [found.item for found in other.recommend()] == [
        found.item for found in trained.recommend(rules={"sources": ["trending"]})
    ]


@pytest.mark.parametrize(
    ("key", "spoil", "kind"),
    [
        ("vectors", lambda array: array.astype(np.float64), TypeError),
        ("vectors", lambda array: array.astype(array.dtype.newbyteorder()), TypeError),
        ("vectors", np.asfortranarray, ValueError),
        ("vectors", lambda array: np.frombuffer(array.tobytes(), np.float32), ValueError),
        ("vectors", lambda array: np.frombuffer(bytearray(array.nbytes + 1), np.float32, offset=1), ValueError),
        ("starts", lambda array: array.astype(np.int64), TypeError),
        ("starts", list, TypeError),
        ("columns", lambda array: -array, ValueError),
        ("confidences", lambda array: array[:-1], ValueError),
    ],
)
def test_a_wrong_array_is_refused(likes, plan, key, spoil, kind):
    arrays = block(likes) | {"fixed": np.ones((40, FACTORS), np.float32), "gram": np.eye(FACTORS, dtype=np.float32)}
    with pytest.raises(kind, match=key):
        recsys.als_solve(plan, AlsStep.VISITORS, **arrays | {key: spoil(arrays[key])})
