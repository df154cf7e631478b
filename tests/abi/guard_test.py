"""Shows that each part of the guard fails on a break, and lets additions pass. Usage: guard_test.py PREFIX"""

import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import guard

HEADER, LIBRARY = guard.installed(Path(sys.argv.pop(1)))
SWAP = (
    "  const char* session;\n  const char* item;",
    "  const char* item;\n  const char* session;",
)


def edited(*edits: tuple[str, str]) -> str:
    header = guard.without_comments(HEADER)
    for old, new in edits:
        assert old in header, old
        header = header.replace(old, new, 1)
    return header


def grown(struct: str) -> tuple[str, str]:
    return f"}} {struct};", f"uint64_t added; }} {struct};"


class Guard(unittest.TestCase):
    def test_new_fields_and_constants_pass(self) -> None:
        header = edited(grown("recsys_event"), grown("recsys_item")) + "#define RECSYS_ADDED 16\n"
        self.assertEqual([*guard.type_faults(header, LIBRARY), *guard.constant_faults(header)], [])

    def test_a_new_function_passes(self) -> None:
        with tempfile.NamedTemporaryFile() as older, mock.patch.object(guard, "BASELINE", Path(older.name)):
            guard.BASELINE.write_text(guard.describe(edited(("recsys_refresh(", "recsys_unexported(")), LIBRARY))
            self.assertEqual([*guard.type_faults(HEADER, LIBRARY)], [])

    def test_changed_types_fail(self) -> None:
        breaks = {
            "session": [SWAP, grown("recsys_event")],
            "inserted": [("double score;", "double inserted; double score;")],
            "fraction": [("double fraction;", "int64_t fraction;")],
            "unknown_ids": [("uint64_t unknown_ids;", "")],
            "recsys_refresh": [("recsys_refresh(", "recsys_reload(")],
            "recsys_cursor_next": [("cursor, uint64_t count", "cursor, uint32_t count")],
            "recsys_error_row": [("int64_t RECSYS_CALL recsys_error_row", "uint64_t RECSYS_CALL recsys_error_row")],
            "recsys_progress_callback": [("progress, void* user_data)", "progress)")],
        }
        for name, edits in breaks.items():
            with self.subTest(name):
                self.assertIn(name, "".join(guard.type_faults(edited(*edits), LIBRARY)))

    def test_changed_constants_fail(self) -> None:
        header = edited(("RECSYS_BUSY 9", "RECSYS_BUSY 19"), ("#define RECSYS_EVENT_UNTIMED 8U", ""))
        self.assertRegex(" ".join(guard.constant_faults(header)), "RECSYS_BUSY 9 .* RECSYS_EVENT_UNTIMED 8U$")

    def test_a_host_that_the_library_misreads_fails(self) -> None:
        for edit in SWAP, ("RECSYS_REQUEST_HAS_CANDIDATES 2U", "RECSYS_REQUEST_HAS_CANDIDATES 1U"):
            with self.subTest(edit), tempfile.TemporaryDirectory() as folder:
                Path(folder, "recsys_c.h").write_text(edited(edit))
                self.assertIn("does not hold", "".join(guard.host_faults(Path(folder), LIBRARY)))


if __name__ == "__main__":
    unittest.main()
