"""`growlib check`, as a student runs it."""

import shutil

import pytest
import tiny
from tiny import PROMPT, solved

import growcourse
from growcourse import masters
from growcourse.command import main


@pytest.fixture
def check(handout, tmp_path, capsys):
    shutil.copytree(handout, folder := tmp_path / "my work")

    def check(notebook, *options):
        path = tiny.save(notebook, folder / "mine.ipynb")
        before, status = path.read_bytes(), 0
        try:
            main(["check", str(path), *map(str, options)])
        except SystemExit as stop:
            status = stop.code
        assert path.read_bytes() == before
        return status, "".join(capsys.readouterr())

    return check


def test_a_file_that_the_grader_will_not_have_is_named(check, blank, tmp_path):
    (tmp_path / "my work/helper.py").write_text("def double(x): return 2 * x")
    status, said = check(solved(blank, double="from helper import double", how=PROMPT))
    assert status == "Tasks that would lose marks: 2"
    assert "cell double stops with ModuleNotFoundError: No module named 'helper'" in said
    assert "ok   total" in said  # which reads the assignment's data file
    assert "FIX  how: no answer" in said


@pytest.mark.usefixtures("no_kernel")
class TestWithoutAKernel:
    def test_right_answers(self, check, blank):
        status, said = check(solved(blank))
        assert (status, said.count("ok  ")) == (0, 4)

    def test_from_a_cell(self, blank, handout, tmp_path, capsys, monkeypatch):
        monkeypatch.chdir(shutil.copytree(handout, tmp_path / "work"))
        tiny.save(solved(blank, how=PROMPT), tmp_path / "work/mine.ipynb")
        growcourse.check("mine.ipynb")
        assert capsys.readouterr().out.endswith("no answer\nTasks that would lose marks: 1\n")
        monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # as when it is being checked
        growcourse.check("mine.ipynb")
        assert capsys.readouterr().out == ""

    def test_an_edited_test_hides_nothing(self, check, blank):
        status, said = check(solved(blank, double="double = abs", test_double="pass"))
        assert status
        assert "FIX  double: AssertionError: Twice two is four." in said

    def test_a_lost_data_file(self, check, blank, tmp_path):
        shutil.rmtree(tmp_path / "my work/data")
        assert "put the assignment's data/numbers.txt beside" in check(solved(blank))[1]

    def test_a_private_assignment_without_its_metadata(self, check, blank, handout):
        notebook = tiny.stripped(solved(blank))
        assert "--original" in check(notebook)[1]
        assert check(notebook, "--original", handout / "tiny.ipynb")[0] == 0

    def test_the_books_own_assignments_are_known_by_their_text(self, check):
        path = masters.notebook_path(masters.SOURCE.parent / "release", "0-getting-started")
        notebook = masters.read(path)
        setup = tiny.cell(notebook, "setup")
        setup.source = setup.source.replace("SEED = 0", "SEED = 5")
        tiny.cell(notebook, "points-inside").source = "inside = 200 * SEED"
        _, said = check(tiny.stripped(notebook))
        assert "ok   points-inside" in said
        assert "FIX  count-parameters: not attempted" in said

    def test_what_is_no_notebook(self, check):
        assert check([1])[0] == 1
        assert "is not a notebook" in check([1])[1]


def test_the_handout_holds_the_data_and_no_secret(handout):
    assert (handout / "data/numbers.txt").read_text() == "10\n20\n30\n"
    text = (handout / "tiny.ipynb").read_text()
    assert not [secret for secret in ["1234", "2 * x", tiny.ANSWERS["why"]] if secret in text]
