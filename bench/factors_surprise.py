"""The peer of mf. Only `fit` is timed: ids are already row numbers."""

from harness import Figures, best_seconds, read_split
from surprise import SVD, Dataset, Reader, accuracy


def svd(split: str, factors: int, epochs: int, rate: float = 0.01, regularization: float = 0.04) -> Figures:
    train, test = (
        [(row["user"], row["item"], float(row["rating"])) for row in read_split(split, file)]
        for file in ("train", "test")
    )
    ratings = Dataset(Reader()).construct_trainset([(*row, None) for row in train])
    model = SVD(factors, epochs, init_std_dev=0.02, lr_all=rate, reg_all=regularization, random_state=0)
    seconds = best_seconds(lambda: model.fit(ratings), rounds=2)
    return {"seconds": seconds, "rmse": accuracy.rmse(model.test(test), verbose=False)}
