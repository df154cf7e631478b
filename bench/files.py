"""The whole of `recsys import`, from public files as they come into a new database."""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, DATA, Line, duration
from interfaces import command_line

RETAIL = ["--columns=session=InvoiceNo", "--type=purchase", "--negative-type=return"]
REVIEWS = "raw/amazon-musical-instruments/reviews_Musical_Instruments_5.json.gz"


def rows() -> Iterator[Line]:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:

        def timed(name: str, file: Path, *flags: str) -> Line:
            databases = (Path(tempfile.mkdtemp(dir=folder), "new.db") for _ in range(3))
            return Line(
                {"File": name, "Time": duration(min(command_line("import", db, file, *flags) for db in databases))}
            )

        packed = DATA / "ml-1m-next/train.csv.gz"
        header, events = gzip.decompress(packed.read_bytes()).split(b"\n", 1)
        plain = Path(folder, "events.csv")
        for times, name in ((1, "MovieLens 1M as CSV"), (10, "the same, ten times over")):
            plain.write_bytes(header + b"\n" + events * times)
            yield timed(name, plain)
        yield timed("MovieLens 1M, gzipped", packed)
        retail = DATA / "raw/online-retail/online-retail.csv.gz"
        yield timed("Online Retail: 541,909 rows of gzipped CSV, with eight columns and dates", retail, *RETAIL)
        yield timed("Amazon: 10,261 reviews as gzipped JSON Lines", DATA / REVIEWS)
