"""Checks the shape of the library: what each folder may include and define, and what the shared object exports."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = re.findall(r"\w+", "base compute text data index nn store models serve tune engine arrow api")
# The command line knows the library through its public header alone. Each has its own copy of the conventions.
APART = {"cli": ["cli", "conventions", "recsys_c.h"], "conventions": ["conventions"]}
BORROWED = {"arrow": ["conventions"], "engine": ["conventions"]}
CONFINED = {"oneapi": "compute", "hwy": "compute", "omp.h": "compute", "sqlite3.h": "store", "unicode": "text"}


def include_faults():
    for path in sorted((ROOT / "src").rglob("*.?pp")):
        folder = path.relative_to(ROOT / "src").parts[0]
        allowed = APART.get(folder) or [*LAYERS[: LAYERS.index(folder) + 1], *BORROWED.get(folder, [])]
        if folder != "base" and "thread_local" in path.read_text():
            yield f"{path.relative_to(ROOT)} has a thread_local; per_thread survives the host's exit handlers"
        for quote, first in re.findall(r'^#include ([<"])([^/>"]+)', path.read_text(), re.MULTILINE):
            if (quote == '"' and first not in allowed) or CONFINED.get(first, folder) != folder:
                yield f"{path.relative_to(ROOT)} may not include {first}"


def name_faults():
    """Two types of one name in one namespace link without a word, and then share a destructor."""
    homes = {}
    for path in sorted((ROOT / "src").rglob("*.hpp")):
        folder = path.relative_to(ROOT / "src").parts[0]
        for name in re.findall(r"^(?:class|struct) (\w+)(?: final)? [:{]", path.read_text(), re.MULTILINE):
            if (home := homes.setdefault((folder, name), path)) != path:
                yield f"{name} is defined in both {home.relative_to(ROOT)} and {path.relative_to(ROOT)}"


def export_faults(library):
    declared = set(re.findall(r"RECSYS_CALL\s+(recsys_\w+)\(", (ROOT / "include/recsys_c.h").read_text()))
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", "--just-symbols", library], text=True)
    for name in sorted(declared ^ set(symbols.split())):
        yield f"{name} is " + ("declared but not exported" if name in declared else "exported but not declared")


if faults := [*include_faults(), *name_faults(), *export_faults(sys.argv[1])]:
    sys.exit("\n".join(faults))
