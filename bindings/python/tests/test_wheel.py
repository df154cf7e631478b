"""The wheel uses the libraries that it carries, whatever else the process has loaded."""

import importlib.metadata
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import recsys

HOME = Path(recsys.__file__).resolve().parent
OURS = (f"{HOME}/", f"{HOME}.libs/")
CARRIED = ["recsys", "dnnl", "gomp", "tbb", "sqlite3", "icuuc", "icudata", "hwy", "fmt", "OpenCL"]
TORCH_PYTHON = os.environ.get("RECSYS_TORCH_PYTHON")


def run_guest(folder, python, *steps):
    """Also returns where the loader found each function of OpenMP, oneDNN, oneTBB, SQLite and ICU that we call."""
    (folder / "recsys").symlink_to(HOME)
    (folder / "recsys.libs").symlink_to(f"{HOME}.libs")
    environment = os.environ | {"PYTHONPATH": str(folder), "LD_DEBUG": "bindings"}
    ended = subprocess.run(
        [python, Path(__file__).with_name("guest.py"), *steps], env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 0, re.sub(r"(?m)^ *\d+:\t.*\n", "", ended.stderr)
    ours = re.escape(f"{folder}/")
    bindings = re.findall(rf"binding file {ours}\S+ \[0\] to (\S+) \[0\]: normal symbol `(\S+)'", ended.stderr)
    theirs = re.compile(r"\b(omp_|GOMP_|dnnl_|sqlite3_|_ZN3tbb|_ZN6icu_|u_\w+_\d\d$)")
    return json.loads(ended.stdout), {os.path.realpath(path) for path, name in bindings if theirs.search(name)}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return run_guest(tmp_path_factory.mktemp("alone"), sys.executable, "recsys")[0]


def test_it_loads_only_its_own_copies(alone):
    assert {source for _, _, source in alone["results"][0]} == {"mult-vae"}
    for name in CARRIED:
        paths = [path for path in alone["mapped"] if re.search(rf"/lib{name}\b", path)]
        assert len(paths) == 1
        assert paths[0].startswith(OURS)


def test_it_carries_their_licences():
    files = [file for file in importlib.metadata.files("recsys") if "licenses" in file.parts and file.read_binary()]
    packages = " ".join(file.parent.name for file in files if file.name == "copyright")
    for name in (
        "dnnl",
        "gomp",
        "tbb",
        "sqlite3",
        "icu",
        "hwy",
        "fmt",
        "opencl",
        "json",
        "robin-map",
        "utfcpp",
        "xxhash",
    ):
        assert name in packages
    assert {"Apache-2.0", "GPL-3"} <= {file.name for file in files}


@pytest.mark.parametrize(
    "steps", [["system", "recsys"], ["torch", "recsys", "torch"], ["recsys", "torch", "recsys"]], ids=" ".join
)
def test_no_host_captures_its_calls(tmp_path, alone, steps):
    if "torch" in steps and not TORCH_PYTHON:
        pytest.skip("RECSYS_TORCH_PYTHON does not name a Python that has PyTorch")
    printed, providers = run_guest(tmp_path, TORCH_PYTHON if "torch" in steps else sys.executable, *steps)
    assert [path for path in providers if not path.startswith(OURS)] == []
    assert len(providers) == 5
    first = {"recsys": alone["results"][0]}
    for step, result in zip(steps, printed["results"], strict=True):
        assert result == first.setdefault(step, result)
