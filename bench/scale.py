"""A shop of 100 million generated events beside a tenth of it, and the memory that each thing in an engine takes."""

import tempfile
from collections.abc import Iterator

from harness import BUILD, Figures, Line, duration, ours

SIZES = {"events": 100_000_000, "users": 5_000_000, "items": 1_000_000}
STAGES = ("import", "train", "serve")
MOST_GROWTH = 13
MOST_BYTES = 8e9


def on_a_file(work: str, **arguments: object) -> Figures:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        return ours(work, None, path=f"{folder}/shop.db", **arguments)


def shop(parts: int) -> Figures:
    sizes = {name: size // parts for name, size in SIZES.items()}
    return on_a_file("scale", recipe={"model": "als", "options": {"factors": 64}}, **sizes)


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.2f} GB"


def rows() -> Iterator[Line]:
    tenth, whole = shop(10), shop(1)

    def row(what: str, small: float, large: float, *, is_time: bool, target: str = "", holds: bool = True) -> Line:
        show = duration if is_time else gigabytes
        columns = {"What": what, "A tenth": show(small), "The whole": show(large), "Ratio": f"{large / small:.1f}x"}
        return Line(columns | {"Target": target + ("" if holds else " MISSED")}, holds)

    for stage in STAGES:
        yield row(stage, tenth[stage]["seconds"], whole[stage]["seconds"], is_time=True)
    small, large = (sum(size[stage]["seconds"] for stage in STAGES) for size in (tenth, whole))
    yield row(
        "all three", small, large, is_time=True, target=f"under {MOST_GROWTH}x", holds=large < MOST_GROWTH * small
    )
    small, large = (sum(size[stage]["cpu_seconds"] for stage in STAGES) for size in (tenth, whole))
    yield row("their CPU time", small, large, is_time=True)
    small, large = tenth["serve"]["peak_bytes"], whole["serve"]["peak_bytes"]
    target = f"under {gigabytes(MOST_BYTES)}"
    yield row("peak memory", small, large, is_time=False, target=target, holds=large < MOST_BYTES)
    small, large = (size["serve"]["seconds"] / size["serve"]["queries"] for size in (tenth, whole))
    yield row("one query", small, large, is_time=True)
    yield row("reopen", tenth["reopen"]["seconds"], whole["reopen"]["seconds"], is_time=True)
    yield row("memory after reopening", tenth["serving_bytes"], whole["serving_bytes"], is_time=False)
    yield row("the file", tenth["file_bytes"], whole["file_bytes"], is_time=False)


def memory() -> Iterator[Line]:
    figures = on_a_file("footprint")
    things = {
        "event": "an event with a time, of a known user and item",
        "user": "a new user with a 10-byte id, and their first event",
        "item": "a new item with a 10-byte id, and its first event",
        "attributes": "an item's title of three words, brand, two tags, price and stock",
    }
    for name, what in things.items():
        yield Line({"What": what, "Bytes": f"{figures[name]:.0f}"})
