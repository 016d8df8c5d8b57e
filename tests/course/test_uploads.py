"""Which of a student's files is graded."""

import json

import pytest
import tiny
from tiny import WRONG, solved

from growcourse import submissions
from growcourse.notebooks import read_cells

ATTEMPT = "Task_al41_attempt_2027-01-{}-10-02-11_{}.ipynb".format


@pytest.fixture
def load(blank, tmp_path):
    right = json.dumps(solved(blank))
    contents = {
        "right": right.encode("utf-8-sig"),
        "wrong": json.dumps(solved(blank, double=WRONG)).encode(),
        "blank": json.dumps(blank).encode(),
        "scratch": b'{"cells": []}',
        "garbled": b'{"cells": [',
        "zip": tiny.zip_of(
            tmp_path / "z", {"a/b.ipynb": right, "__MACOSX/b.ipynb": ""}
        ).read_bytes(),
    }

    def load(files):
        for name, kind in files.items():
            (path := tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents[kind])
        return submissions.load(tmp_path / "work", read_cells(contents["blank"]))

    return load


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"Copy (1).ipynb.json": "right", ".ipynb_checkpoints/a.ipynb": "wrong"}, ""),
        ({"a.txt": "right", "a.ipynb - Colab.pdf": "garbled", "notes.txt": "garbled"}, ""),
        ({"all.zip": "zip"}, ""),
        ({"li_1_99_work.ipynb": "wrong", "li_LATE_1_100_work-1.ipynb": "right"}, "latest upload"),
        ({"li_1_99_b.ipynb": "garbled", "li_1_100_a.ipynb": "right"}, "latest upload"),
        ({ATTEMPT("09", "z"): "wrong", ATTEMPT("10", "a"): "right"}, "latest upload"),
        ({"a.ipynb": "blank", "b.ipynb": "right", "c.ipynb": "scratch"}, "graded b.ipynb"),
        ({"a.ipynb": "right", "b.ipynb": "right"}, "the same answers"),
    ],
)
def test_a_settled_choice(load, files, said):
    submission = load(files)
    assert tiny.ANSWERS["double"] in [cell["source"] for cell in submission.cells]
    assert submission.doubts == {}
    assert said in "".join(submission.problems)


@pytest.mark.parametrize(
    "files",
    [
        {"work.ipynb": "wrong", "work-1.ipynb": "right"},
        {"work (2).ipynb": "wrong", "work (10).ipynb": "right"},
        {"li_1_99_a.ipynb": "right", "li_1_100_b.ipynb": "scratch"},
    ],
)
def test_a_likely_choice_earns_marks_but_settles_no_zero(load, files):
    submission = load(files)
    assert tiny.ANSWERS["double"] in [cell["source"] for cell in submission.cells]
    assert len(submission.doubts) == 4


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.ipynb": "right", "b.ipynb": "wrong"}, "nothing says which"),
        ({ATTEMPT("09", "a"): "wrong", ATTEMPT("09", "b"): "right"}, "nothing says which"),
        ({"li_1_99_a.ipynb": "wrong", "li_1_100_a.ipynb": "garbled"}, "not valid JSON"),
        ({"work.pdf": "garbled"}, "only work.pdf"),
        ({"work.zip": "garbled"}, "cannot be opened"),
    ],
)
def test_no_choice(load, files, reason):
    submission = load(files)
    assert not submission.usable
    assert [reason in doubt for doubt in submission.doubts.values()] == [True] * 4
