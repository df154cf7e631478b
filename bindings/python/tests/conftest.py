import random
from collections.abc import Iterator

import pytest

import recsys


@pytest.fixture
def engine() -> Iterator[recsys.Engine]:
    with recsys.open() as opened:
        yield opened


@pytest.fixture(scope="session")
def ratings() -> list[recsys.Event]:
    """Sixty users rate ten of forty items each: the even ones, or the odd."""
    draw = random.Random(0)
    return [
        {"user": user, "item": item, "rating": draw.randint(3, 5), "time": 1e9 + draw.randrange(10**6)}
        for user in range(60)
        for item in draw.sample(range(user % 2, 40, 2), 10)
    ]


@pytest.fixture
def trained(engine: recsys.Engine, ratings: list[recsys.Event]) -> recsys.Engine:
    engine.add_events(ratings)
    engine.train("als", options={"factors": 4})
    return engine
