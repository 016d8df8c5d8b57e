"""Marks over a term: grading again, review, and gradebooks from released versions."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
import tiny
from tiny import NAME, WRONG, solved

from growcourse import grading, masters
from growcourse.command import main

pytestmark = pytest.mark.usefixtures("no_kernel")
MOODLE = "{}_assignsubmission_file/{}.ipynb".format


def test_a_mark_on_an_answer_that_changed_waits_for_review(room, blank):
    for student in ["same", "rewrites", "recodes", "spoils"]:
        path = room.hand_in(student, solved(blank, double=WRONG))
    with pytest.raises(SystemExit, match="SEED=7"):
        room.make("grade")
    assert "still to mark: 8" in room.grade()
    for student in room.scores():
        room.mark(student, why=1, how=0.5, test_double=1)
    with grading.gradebook(room.folder) as book:
        book.find_comment("why", NAME, NAME, "same").manual_comment = "x < y"
        book.db.commit()

    path.write_text("")
    room.hand_in("rewrites", solved(blank, double=WRONG, why="No idea."))
    room.hand_in("recodes", solved(blank))
    assert "rewrites, tiny: not graded since it" in room.make("report")
    said = room.make("grade")  # the seed is remembered
    assert "same, tiny: unchanged" in said
    assert "rewrites, tiny: why: the answer changed" in said
    assert "recodes, tiny: test-double: the answer changed" in said
    assert "unchanged" not in room.make("grade", "--force")
    assert room.scores() == {"same": "4.5", "rewrites": "", "recodes": "", "spoils": ""}
    assert room.scores("raw_score")["rewrites"] == "4.5"
    assert "x &lt; y" in room.feedback("same")

    room.mark("rewrites", why=None)
    room.mark("recodes", test_double=2)
    room.make("grade", "--force")
    assert room.scores() == {"same": "4.5", "rewrites": "4.5", "recodes": "5.5", "spoils": ""}


def test_a_change_to_the_master_or_its_data_grades_everyone_again(room, blank, tmp_path):
    room.source = shutil.copytree(room.source, tmp_path / "private")
    room.hand_in("ann", solved(blank))
    room.grade()
    master = masters.read(tiny.path_in(room.source))
    tiny.cell(master, "test-double").source += "\nassert False"
    masters.write(master, tiny.path_in(room.source))
    room.grade()
    assert room.scores() == {"ann": "2.0"}
    (room.source / NAME / "data/numbers.txt").unlink()
    assert "the assignment's own cell setup failed" in room.grade()
    assert room.scores() == {"ann": ""}


def test_correcting_a_question_unsettles_no_mark(room, blank, tmp_path):
    room.source = shutil.copytree(room.source, tmp_path / "private")
    room.hand_in("ann", solved(blank))
    room.grade()
    room.mark("ann", why=1, how=1)
    master = masters.read(tiny.path_in(room.source))
    question = tiny.cell(master, "about-why")
    question.source = question.source.replace("adding to", "adding it to")
    masters.write(master, tiny.path_in(room.source))
    assert "ann, tiny: graded" in room.grade()
    assert room.scores() == {"ann": "6.0"}


def test_only_work_that_is_surely_missing_is_a_zero(room, blank):
    names = ["Zoe\u0308", "=SUM(1,2)", "O'Neil [*] <b>"]
    for student in names:
        room.hand_in(student, solved(blank))
    room.hand_in("only writes", solved(blank, double=WRONG, total=""))
    (room.folder / "absent").mkdir()
    tiny.save(solved(blank), room.folder / "lost/homework zero/a.ipynb")
    assert "lost, homework zero: not graded" in room.grade()
    named = dict.fromkeys(["Zoë", "'=SUM(1,2)", names[2]], "4.0")
    assert room.scores() == named | {"absent": "0.0", "lost": "", "only writes": ""}
    assert "<b>" not in room.feedback(names[2])
    assert "0 of" not in room.feedback("lost")

    room.unpack({"whose.ipynb": solved(blank)})
    assert "move _unsorted/tiny/whose.ipynb" in room.make("report")
    assert room.scores()["absent"] == ""


def test_someone_known_from_another_assignment_may_be_in_a_group(room, blank, tmp_path):
    archive = tiny.zip_of(tmp_path / "first.zip", {MOODLE("Ann_1", "a"): ""})
    room.make("unpack", "--zip", archive, "--assignment", "4-bounds", "--source", masters.SOURCE)
    room.unpack({MOODLE("Group A_5", "a"): solved(blank)})
    room.grade()
    assert room.scores() == {"Ann": "", "Group A": "4.0"}


def test_moodles_latest_download_is_graded(room, blank):
    room.unpack({MOODLE("Li_1", "a"): solved(blank, double=WRONG)})
    room.unpack({MOODLE("Li_1", "a"): solved(blank)})
    assert "graded a [2].ipynb, the latest upload" in room.grade()
    assert room.scores() == {"Li": "4.0"}
    room.unpack({MOODLE("Li_1", "a"): solved(blank), MOODLE("Li_2", "a"): blank})
    assert "Li, tiny: unchanged" in room.grade()
    assert room.scores() == {"Li": "4.0", "Li 2": "0.0"}


@pytest.fixture
def released(room):
    """Graded and marked by version 0.1.0, which lost the data file and so failed every total."""
    with ZipFile(Path(__file__).with_name("released") / "class-0.1.0.zip") as zipped:
        zipped.extractall(room.folder)
    return room


def test_a_released_gradebook_keeps_its_marks(released):
    columns = list(released.rows()[0])
    assert released.scores() == {"Bo Li": "1.5", "Cy Ng": "0.0", "Zoë O'Neil": "3.5"}
    assert "Cy Ng, tiny: the notebook is not valid JSON" in released.make("report")
    assert released.scores() == {"Bo Li": "1.5", "Cy Ng": "", "Zoë O'Neil": "3.5"}
    assert list(released.rows()[0]) == columns

    work = (released.folder / "Bo Li/tiny/a.ipynb").read_text()
    released.unpack({MOODLE("Bo Li_14", "a"): "{}", MOODLE("Bo Li_12", "a"): work})
    assert "still to mark: 0" in released.make("grade")
    assert released.scores() == {"Bo Li": "3.5", "Bo Li 14": "", "Cy Ng": "", "Zoë O'Neil": "5.5"}
    assert "State the base case." in released.feedback("Zoë O'Neil")


def test_a_class_graded_by_c32e827_opens_whole_and_keeps_its_marks(room):
    with ZipFile(Path(__file__).with_name("released") / "class-c32e827.zip") as zipped:
        zipped.extractall(room.folder)
    stored = room.rows(), room.rows("attention.csv")
    assert room.scores() == {"Bo Li": "4.5", "Cy Ng": "", "Di Fox": "4.0", "Zoë O'Neil": "5.5"}
    for command in [["report"], ["grade"], ["grade", "--force"]]:
        said = room.make(*command)
        assert (room.rows(), room.rows("attention.csv")) == stored
        assert "still to mark: 2" in said
        assert "State the base case." in room.feedback("Zoë O'Neil")
        assert ("Di Fox, tiny: graded" in said) == (command != ["report"])


def test_with_no_clone_only_grading_needs_the_masters(room, blank, tmp_path, monkeypatch):
    monkeypatch.setattr(masters, "SOURCE", tmp_path / "absent")
    room.hand_in("ann", solved(blank))
    with pytest.raises(SystemExit, match="grade needs --source"):
        main(["grade", "--submissions", str(room.folder)])
    room.grade()
    room.mark("ann", why=1, how=1)
    main(["report", "--submissions", str(room.folder), "--assignment", NAME])
    assert room.scores() == {"ann": "6.0"}


def test_a_released_gradebook_is_enough_by_itself(released):
    for name in ["autograded", "submitted", "source", "release"]:
        shutil.rmtree(released.folder / "_course" / name)
    assert "still to mark: 0" in released.make("report")
    assert released.scores()["Zoë O'Neil"] == "3.5"
    released.grade()
    assert released.scores()["Zoë O'Neil"] == "5.5"
