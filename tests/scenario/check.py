"""Runs one language's runner on scenario.json, and compares what it prints with what the steps expect.

Usage: check.py COMMAND...

COMMAND runs in an empty folder, so its paths must be absolute. It is given the scenario's path as its last argument,
and prints one line for each step: {"ok": RESULT} or {"error": {"status", "key", "row", "message"}}.

A step has "call", "engine" (default "main") and the call's arguments; runner.cpp, which is the runner for the C ABI,
shows them all. Runners ignore these keys:

  "expect"   RESULT must hold this. An object may have more keys, and null also matches a missing one. A number with a
             decimal point is matched within a tolerance.
  "error"    the same for the error, whose "message" need only contain the one given
  "differs"  the line must differ from the one before
  "why"      the reasoning behind the expectations from here on
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SCENARIO = Path(__file__).resolve().with_name("scenario.json")
TOLERANCE = 1e-5


def matches(expected: object, actual: object) -> bool:
    if isinstance(expected, bool) or isinstance(actual, bool):
        return expected is actual
    if isinstance(expected, float) and isinstance(actual, int | float):
        return abs(expected - actual) <= TOLERANCE
    return expected == actual


def differences(expected: object, actual: object, place: str) -> Iterator[str]:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            yield from differences(value, actual.get(key), f"{place}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (value, element) in enumerate(zip(expected, actual, strict=True)):
            yield from differences(value, element, f"{place}[{index}]")
    elif not matches(expected, actual):
        yield f"{place} is {actual!r}, not {expected!r}"


def step_faults(step: dict[str, Any], line: str) -> Iterator[str]:
    kind = "error" if "error" in step else "ok"
    try:
        printed = json.loads(line)
    except ValueError:
        printed = None
    if not isinstance(printed, dict) or list(printed) != [kind]:
        yield f'the line is not {{"{kind}": ...}}: {line[:500]}'
    elif kind == "ok":
        yield from differences(step["expect"], printed["ok"], "ok")
    else:
        expected = dict(step["error"])
        words, message = expected.pop("message", ""), printed["error"].get("message")
        if not message or words not in message:
            yield f"the message {message!r} is empty or lacks {words!r}"
        yield from differences(expected, printed["error"], "error")


def faults(steps: list[dict[str, Any]], lines: list[str]) -> Iterator[str]:
    for index, (step, line) in enumerate(zip(steps, lines, strict=False)):
        found = list(step_faults(step, line))
        if step.get("differs") and line == lines[index - 1]:
            found.append("the line is the same as the one before")
        for fault in found:
            yield f"{json.dumps(step, ensure_ascii=False)[:200]}\n  step {index}: {fault}"
    if len(lines) != len(steps):
        yield f"the runner printed {len(lines)} lines for {len(steps)} steps"


def main(command: list[str]) -> None:
    steps = json.loads(SCENARIO.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([*command, SCENARIO], cwd=folder, stdout=subprocess.PIPE, check=False)
    found = list(faults(steps, [line.decode(errors="replace") for line in run.stdout.splitlines()]))
    if run.returncode != 0:
        found.append(f"the runner ended with status {run.returncode}")
    if found:
        sys.exit("\n".join(found))
    print(f"All {len(steps)} steps of the scenario passed.")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
