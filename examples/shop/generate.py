"""Prints the events of a made-up shop as CSV. Each customer has one or two hobbies, and mostly keeps to them."""

import csv
import random
import sys
from datetime import datetime, timedelta

AISLES = {
    "camping": "tent, sleeping bag, camp stove, head torch, hiking boots, water filter, trail map, rain jacket",
    "baking": "flour, yeast, mixing bowl, rolling pin, cake tin, oven gloves, vanilla, piping bag",
    "coffee": "coffee beans, grinder, moka pot, milk frother, paper filters, espresso cups, kettle, descaler",
    "garden": "tomato seeds, trowel, watering can, compost, pruning shears, flower pots, hose, bird feeder",
    "cycling": "helmet, bike lock, inner tube, chain oil, bike lights, pump, saddle bag, bottle cage",
}


def main() -> None:
    chance = random.Random(1)
    shelves = {aisle: items.split(", ") for aisle, items in AISLES.items()}
    out = csv.writer(sys.stdout)
    out.writerow(["Customer ID", "Product", "Event", "Date"])
    for number in range(1, 2001):
        hobbies = chance.sample(list(shelves), chance.choice([1, 1, 2]))
        when = datetime(2025, 1, 1) + timedelta(days=chance.randrange(60))
        for _ in range(chance.randint(3, 7)):
            aisle = chance.choice(hobbies if chance.random() < 0.9 else list(shelves))
            item = chance.choices(shelves[aisle], weights=range(12, 4, -1))[0]
            when += timedelta(minutes=chance.randrange(2000))
            out.writerow([f"customer-{number}", item, chance.choice(["view", "view", "purchase"]), when.isoformat()])


if __name__ == "__main__":
    main()
