"""Fails if an installed recsys would break a program that was built on the frozen ABI. Additions pass.

Usage: guard.py PREFIX [--renew]

--renew freezes the ABI at PREFIX: after additions, so that they are guarded too, or after a break that is meant.

The library has no debug information. So abidiff is shown a stand-in, which has the header's types and an empty body for
each function that the library exports. tests/check_layout.py and the compiler hold the library to that header.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
FROZEN = HERE / "frozen"
BASELINE = FROZEN / "librecsys.abi"
# Nothing of the machine or of the order of the header, so that renewing shows only what changed.
ABIDW = (
    "abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs --type-id-style hash"
)


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True)


def without_comments(header: str) -> str:
    lines = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL).splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines if line.strip())


def describe(header: str, library: Path) -> str:
    """The ABI, as abidw writes it."""
    exported = output("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    soname = re.findall(r"SONAME +(\S+)", output("objdump", "--private-headers", library))[0]
    source = re.sub(
        r"^RECSYS_API [^;(]*?(\w+)\([^;]*(?=;)",
        lambda declaration: declaration[0] + (" {}" if declaration[1] in exported else ""),
        without_comments(header),
        flags=re.MULTILINE,
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "abi.c").write_text(source)
        output("gcc", "-g", "-shared", "-fPIC", f"-Wl,-soname,{soname}", "abi.c", "-o", "abi.so", cwd=folder)
        return output(*ABIDW.split(), "abi.so", cwd=folder)


def without_growth(description: str) -> bytes:
    """Cuts each struct back to its frozen size. abidiff can suppress growth, but then hides other changes with it."""
    sized = ".//class-decl[@size-in-bits]"
    sizes = {old.get("name"): int(old.attrib["size-in-bits"]) for old in ElementTree.parse(BASELINE).iterfind(sized)}
    corpus = ElementTree.fromstring(description)
    for struct in corpus.iterfind(sized):
        size = sizes.get(struct.get("name"))
        if size is not None and int(struct.attrib["size-in-bits"]) > size:
            struct.set("size-in-bits", str(size))
            struct[:] = [member for member in struct if int(member.attrib["layout-offset-in-bits"]) < size]
    return bytes(ElementTree.tostring(corpus))


def type_faults(header: str, library: Path) -> Iterator[str]:
    with tempfile.NamedTemporaryFile() as current:
        Path(current.name).write_bytes(without_growth(describe(header, library)))
        command = ["abidiff", "--no-default-suppression", "--no-added-syms", "--harmless", str(BASELINE), current.name]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode != 0:
        yield f"abidiff ended with status {run.returncode}:\n{run.stdout}"


def macros(header: str) -> set[str]:
    defined = subprocess.check_output(["gcc", "-dM", "-E", "-"], input=header, text=True)
    return set(re.findall(r"^#define (RECSYS_(?!VERSION ).*)", defined, re.MULTILINE))


def constant_faults(header: str) -> Iterator[str]:
    for macro in sorted(macros((FROZEN / "recsys_c.h").read_text()) - macros(header)):
        yield f"this has changed or is gone: {macro}"


def host_faults(include: Path, library: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "old_host")
        strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
        output(
            "gcc", *strict, "-I", include, HERE / "old_host.c", library, f"-Wl,-rpath,{library.parent}", "-o", program
        )
        run = subprocess.run([program], stderr=subprocess.PIPE, text=True, check=False)
    if run.returncode != 0:
        yield f"old_host.c ended with status {run.returncode}: {run.stderr}"


def installed(prefix: Path) -> tuple[str, Path]:
    """The header's text, and the library's path."""
    return (prefix / "include/recsys_c.h").read_text(), prefix.resolve() / "lib/librecsys.so"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--renew", action="store_true")
    arguments = parser.parse_args()
    header, library = installed(arguments.prefix)
    if arguments.renew:
        (FROZEN / "recsys_c.h").write_text(f"/* Written by guard.py --renew. */\n{without_comments(header)}")
        BASELINE.write_text(describe(header, library))
    if faults := [*type_faults(header, library), *constant_faults(header)] or [*host_faults(FROZEN, library)]:
        sys.exit("\n".join([*faults, "The ABI is broken. If that is meant: python3 tests/abi/guard.py PREFIX --renew"]))
    print("The ABI holds.")


if __name__ == "__main__":
    main()
