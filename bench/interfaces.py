"""The ways into the library: a host program in each language, and the command line.

A host, in bench/hosts, reads a command a line: a verb, a tab and an argument. It makes the binding's plainest call, on
one thread, and answers with the seconds that this took and the bytes of all the ids that it was given back. Files are
read, and turned into the language's own values, before the clock starts.

    open PATH (none for memory), close, export-model PATH, import-model PATH, forget USER
    train, evaluate, scan OPTIONS
    add, import EVENTS                  in batches of 10,000
    put ITEMS
    recommend, recommend-batch, predict, predict-batch REQUESTS         the best of three passes
"""

import json
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from harness import BENCH, BIN, BUILD, Figures

LANGUAGES = {"C": "c", "C++": "cpp", "Go": "go", "Rust": "rust", "C#": "csharp", "Python": "python"}

# The columns of the files, which have tabs and no header. An empty field is not given, and ids are parted by spaces.
EVENT = ("user", "session", "item", "time", "rating")
ITEM = ("id", "attributes")
REQUEST = ("user", "count", "rules", "history", "similar_to", "candidates")


def write(path: Path, columns: Sequence[str], rows: Iterable[Figures]) -> Path:
    def field(value: object) -> str:
        return (
            " ".join(value) if isinstance(value, list) else json.dumps(value) if isinstance(value, dict) else f"{value}"
        )

    path.write_text("".join("\t".join(field(row.get(name, "")) for name in columns) + "\n" for row in rows))
    return path


def install() -> Path:
    """Returns the prefix that the hosts are built against."""
    prefix = BUILD / "hosts/prefix"
    subprocess.run(["cmake", "--install", BIN.parent, "--prefix", prefix], stdout=subprocess.DEVNULL, check=True)
    return prefix


def command_line(*arguments: object) -> float:
    """The seconds from the start of the process to its end."""
    start = time.perf_counter()
    subprocess.run([BIN / "recsys", *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def flags_of(recipe: Figures) -> list[str]:
    return ["--model", recipe["model"], *(f"--set={name}={value}" for name, value in recipe["options"].items())]


class Reply(NamedTuple):
    seconds: float
    id_bytes: int


class Hosts:
    """The languages take turns at each command, so that a slow spell of the machine falls on none alone."""

    def __init__(self, processes: dict[str, subprocess.Popen[str]]) -> None:
        self._processes = processes

    def run(self, verb: str, argument: object = "") -> dict[str, float]:
        """The seconds in each language. "{host}" in the argument stands for a name of each one's own."""
        replies = {language: self.run_in(language, verb, argument) for language in self._processes}
        if len({reply.id_bytes for reply in replies.values()}) != 1:
            raise RuntimeError(f"the languages answer {verb} {argument} differently: {replies}")
        return {language: reply.seconds for language, reply in replies.items()}

    def run_in(self, language: str, verb: str, argument: object) -> Reply:
        process = self._processes[language]
        assert process.stdin and process.stdout
        text = json.dumps(argument) if isinstance(argument, dict) else str(argument)
        print(verb, text.replace("{host}", LANGUAGES[language]), sep="\t", file=process.stdin, flush=True)
        if not (reply := process.stdout.readline().split()):
            raise RuntimeError(f"the {language} host ended at {verb} {argument}")
        return Reply(float(reply[0]), int(reply[1]))

    @contextmanager
    def opened(self, path: Path | str = "") -> Iterator[dict[str, float]]:
        """Gives the seconds that opening took."""
        yield self.run("open", path)
        self.run("close")


@contextmanager
def start_hosts() -> Iterator[Hosts]:
    prefix, pipe = install(), subprocess.PIPE
    with ExitStack() as stack:
        hosts = Hosts(
            {
                language: stack.enter_context(
                    subprocess.Popen([BENCH / "hosts" / name / "run", prefix], stdin=pipe, stdout=pipe, text=True)
                )
                for language, name in LANGUAGES.items()
            }
        )
        # Nothing is timed until all are built.
        with hosts.opened():
            pass
        yield hosts


def best(rounds: Iterable[dict[str, float]], per: int = 1) -> dict[str, float]:
    """Each interface's least time, for one of `per` rows."""
    times = list(rounds)
    return {name: min(one[name] for one in times) / per for name in times[0]}
