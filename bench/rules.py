"""What each rule adds to a top-10, on generated shops. No peer has rules, so there are no targets."""

from collections.abc import Iterator

from harness import Figures, Line, duration, ours

SIZES = (20_000, 1_000_000)
RULES: dict[str, Figures] = {
    "no rule": {},
    "a filter passing 45%": {"filter": {"in_stock": True, "price": {"$lt": 50}}},
    "a filter passing 0.1%": {"filter": {"brand": "b7"}},
    "a boost": {"boost": {"filter": {"department": "d1"}, "weight": 2}},
    "two of each brand": {"limit_per": {"brand": 2}},
    "two of each of three departments": {"limit_per": {"department": 2}},
    "diversity": {"diversity": 0.5},
    "explore": {"explore": 0.2},
    "explain": {"explain": True},
}


def rows() -> Iterator[Line]:
    recipe = {"model": "als", "options": {"factors": 64, "epochs": 4}}
    runs = [ours("rules", items=size, recipe=recipe, rules=RULES) for size in SIZES]
    for work in [*RULES, *sorted(set(runs[0]) - set(RULES))]:
        times = {f"{size:,} items": duration(run[work]) for size, run in zip(SIZES, runs, strict=True)}
        yield Line({"Work": "putting an item, in bulk" if work == "put" else work} | times)
