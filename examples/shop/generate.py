"""Prints a table of a made-up shop as CSV. Each customer has one or two hobbies, and mostly keeps to them."""

import argparse
import csv
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta

AISLES = {
    "camping": "tent, sleeping bag, camp stove, head torch, hiking boots, water filter, trail map, rain jacket",
    "baking": "flour, yeast, mixing bowl, rolling pin, cake tin, oven gloves, vanilla, piping bag",
    "coffee": "coffee beans, grinder, moka pot, milk frother, paper filters, espresso cups, kettle, teapot",
    "garden": "tomato seeds, trowel, watering can, compost, pruning shears, flower pots, hose, parasol",
    "cycling": "helmet, bike lock, inner tube, chain oil, bike lights, pump, saddle bag, bottle cage",
}
BLURBS = {
    "camping": "Light enough to carry uphill",
    "baking": "Helps bread and cakes rise",
    "coffee": "Makes a better morning brew",
    "garden": "Keeps your plants growing well",
    "cycling": "Ready for every daily ride",
}
SHELVES = {aisle: items.split(", ") for aisle, items in AISLES.items()}
Row = list[object]


def visits(customers: int) -> Iterator[tuple[str, str, bool, datetime]]:
    """The customer, the item, whether it is of a hobby of theirs, and the time."""
    chance = random.Random(1)
    for customer in ["ada", *(f"customer-{number}" for number in range(2, customers + 1))]:
        hobbies = chance.sample(list(SHELVES), chance.choice([1, 1, 2]))
        when = datetime(2025, 1, 1) + timedelta(days=chance.randrange(60))
        for _ in range(chance.randint(3, 7)):
            aisle = chance.choice(hobbies if chance.random() < 0.9 else list(SHELVES))
            when += timedelta(minutes=chance.randrange(2000))
            yield customer, chance.choices(SHELVES[aisle], weights=range(12, 4, -1))[0], aisle in hobbies, when


def events(customers: int) -> Iterator[Row]:
    chance = random.Random(2)
    yield ["Customer ID", "Product", "Event", "Date"]
    for customer, item, _, when in visits(customers):
        yield [customer, item, chance.choice(["view", "view", "purchase"]), when.isoformat()]


def reviews(customers: int) -> Iterator[Row]:
    chance = random.Random(3)
    yield ["user", "item", "rating", "time", "text"]
    for customer, item, is_of_hobby, when in visits(customers):
        rating = chance.randint(4, 5) if is_of_hobby else chance.randint(1, 3)
        verdict = f"The {chance.choice(['price', 'quality', 'size'])} is {'good' if rating > 3 else 'poor'}."
        yield [customer, item, rating, when.isoformat(), f"I bought this {item}. {verdict}"]


def products() -> Iterator[Row]:
    chance = random.Random(4)
    yield ["id", "aisle", "brand", "price", "in_stock", "tags", "blurb"]
    for aisle, items in SHELVES.items():
        for item in items:
            stock, tags = "true" if chance.random() < 0.85 else "false", chance.choice(["sale", "new", "new|sale"])
            yield [item, aisle, f"brand-{chance.randint(1, 6)}", chance.randint(3, 90), stock, tags, BLURBS[aisle]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", default="events", choices=["events", "products", "reviews"])
    parser.add_argument("--customers", type=int, default=2000)
    given = parser.parse_args()
    tables = {"events": events(given.customers), "products": products(), "reviews": reviews(given.customers)}
    csv.writer(sys.stdout).writerows(tables[given.table])


if __name__ == "__main__":
    main()
