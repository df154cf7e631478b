"""Training and scoring on Apache Spark, for events that one engine cannot hold. It needs the extra `recsys[spark]`.

model = recsys.spark.train_als(events)
lists = recsys.spark.recommend(model, events, count=10)
"""

from ._scoring import recommend
from ._training import train_als

__all__ = ["recommend", "train_als"]
