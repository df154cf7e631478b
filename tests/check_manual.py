"""Runs each page's commands in order on a small generated shop, compiles its C, and follows its links.
It also checks that no command or model is left out.

Usage: check_manual.py RECSYS. Each binding's own check runs the quick start in its language.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENV = os.environ | {"PATH": f"{Path(sys.argv[1]).resolve().parent}{os.pathsep}{os.environ['PATH']}"}
SHOP = """
set -e
generate() { python3 "$ROOT/examples/shop/generate.py" --customers 150 "$1"; }
generate events >orders.csv
generate products >products.csv
generate reviews >reviews.csv
sed 's/2025-/2026-/' orders.csv >next-week.csv
for table in orders.csv reviews.csv 'products.csv --items'; do recsys import shop.db $table; done
recsys train shop.db --model mf
cp shop.db studio.db
cp shop.db videos.db
"""
SALES = b"InvoiceNo,CustomerID,StockCode,Quantity\n1,ada,tent,2\n2,ada,tent,-1\n"
LOG = '{"player": 1, "event": "login"}\n{"player": 1, "event": "equip", "item": "sword"}\n'
C_FRAGMENT = """#include <recsys_c.h>
#include <stdio.h>
recsys_engine* engine; recsys_error* error; char *bytes, *report; uint64_t size;
struct ArrowArrayStream {{ int n; }} stream;
void fragment(void) {{ {} }}"""


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(text):
    """Shell blocks that use the command line, and single commands that are indented or follow a prompt."""
    found = re.finditer(r"^```sh\n((?s:.*?))^```|^(?:    |\$ )((?:echo .*\| )?recsys .*)", text, re.MULTILINE)
    scripts = [match[1] or match[2] for match in found]
    # Those on ml.db need public data.
    return [script for script in scripts if re.search(r"(^|\| )recsys ", script, re.M) and "ml.db" not in script]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def faults(page, shop):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"(?s)```.*?```", "", text)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link to {path}#{anchor} leads nowhere"
    for block in blocks(text, "json"):
        json.loads(block)
    for block in blocks(text, "c"):
        compiler = ["cc", "-fsyntax-only", "-Werror", f"-I{ROOT}/include", "-xc", "-"]
        if subprocess.run(
            compiler, input=block if "main(" in block else C_FRAGMENT.format(block), text=True
        ).returncode:
            yield f"this does not compile:\n{block}"
    with tempfile.TemporaryDirectory() as folder:
        # A page that makes its own shop starts with nothing.
        if "generate.py" not in text:
            shutil.copytree(shop, folder, dirs_exist_ok=True)
        Path(folder, "examples").symlink_to(ROOT / "examples")
        for script in commands(text):
            shell = ["bash", "-eo", "pipefail", "-c", script]
            done = subprocess.run(shell, cwd=folder, env=ENV, capture_output=True, text=True)
            if done.returncode:
                yield f"this failed:\n{script}\n{done.stderr}"


def omissions():
    def output(*arguments):
        return subprocess.run(["recsys", *arguments], env=ENV, capture_output=True, text=True, check=True).stdout

    headings = " ".join(re.findall(r"^## (.*)", (ROOT / "docs/command-line.md").read_text(), re.MULTILINE))
    for command in re.findall(r"^  (\w[\w-]*)  ", output("--help"), re.MULTILINE):
        if command not in re.findall(r"[\w-]+", headings):
            yield f"docs/command-line.md has no section on {command}"
    for model in json.loads(output("info", "--models", "--json")):
        if f"`{model}`" not in (ROOT / "docs/models/README.md").read_text():
            yield f"docs/models/README.md does not list {model}"


with tempfile.TemporaryDirectory() as shop:
    subprocess.run(["bash", "-c", SHOP], cwd=shop, env=ENV | {"ROOT": str(ROOT)}, stdout=subprocess.DEVNULL, check=True)
    Path(shop, "sales.csv.gz").write_bytes(gzip.compress(SALES))
    Path(shop, "log.jsonl").write_text(LOG)
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    found = [f"{page.relative_to(ROOT)}: {fault}" for page in pages for fault in faults(page, shop)]
    if found := found + list(omissions()):
        sys.exit("\n".join(found))
