"""A walk through MovieLens: import, evaluate, train, and recommend to an old user and a new one. It needs Polars.

Usage: movielens.py FOLDER    GroupLens's ml-latest-small, whose files may be gzipped
"""

import sys
from pathlib import Path

import polars as pl

import recsys


def read(folder: Path, name: str) -> pl.DataFrame:
    plain = folder / f"{name}.csv"
    return pl.read_csv(plain if plain.exists() else folder / f"{name}.csv.gz")


def main(folder: Path) -> None:
    engine = recsys.open()  # With a path, all that follows would be kept in that file.

    # Tables go in whole. Their columns are found by the usual names: userId, movieId, rating and timestamp.
    report = engine.import_arrow(read(folder, "ratings"))
    movies = read(folder, "movies").with_columns(
        genres=pl.col("genres").str.split("|"),
        year=pl.col("title").str.extract(r"\((\d{4})\)\s*$").cast(int),
    )
    engine.import_arrow(movies, what="items")
    print(f"Imported {report['added']:,} ratings of {len(movies):,} movies.")

    def movie(item: str) -> dict[str, str]:
        attributes = next(engine.scan("items", id=item))["attributes"]
        return {"title": attributes["title"], "genres": ", ".join(attributes["genres"])}

    # Some of each user's movies are held out, and the models must find them again. Popularity is the baseline.
    print("\nOn held-out movies:")
    baseline, *models = engine.evaluate(models=["item-knn", "als"], split="random")["models"]
    for model in baseline, *models:
        ndcg = model["metrics"]["ndcg@10"]
        print(f"  {model['name']:10} ndcg@10 {ndcg['value']:.3f} ± {ndcg['margin']:.3f}")
    best = max(models, key=lambda model: model["metrics"]["ndcg@10"]["value"])["name"]
    engine.train(best)

    print(f"\nComedies since 1980 for user 1, by {best}:")
    rules = {"filter": {"genres": "Comedy", "year": {"$gte": 1980}}, "explain": True}
    for found in engine.recommend(1, count=5, rules=rules):
        print("  {title}: {genres}".format(**movie(found.item)))
        if found.explanation and found.explanation.get("because"):
            print(f"      because of {movie(found.explanation['because'][0]['item'])['title']}")

    # The very next query reflects new events, with no training.
    favourites = [found.item for found in engine.recommend(count=2, rules={"filter": {"genres": "Action"}})]
    engine.add_events({"user": "newcomer", "item": item, "rating": 5} for item in favourites)
    print(f"\nA new user who loves {' and '.join(movie(item)['title'] for item in favourites)}:")
    for found in engine.recommend("newcomer", count=5):
        print(f"  {movie(found.item)['title']}  [{found.source}]")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
