import pytest
from tiny import zip_of

from growcourse import CourseError
from growcourse.book_files import files_in
from growcourse.submissions import students
from growcourse.unpacking import unpack

ATTEMPT = "_attempt_2027-01-09-10-02-11"


def unpacked(tmp_path, files, assignment="4-bounds"):
    """What each student's files hold, and what was said."""
    folder = tmp_path / "class"
    said = "\n".join(unpack(zip_of(tmp_path / "all.zip", files), folder, assignment))
    found = {
        student: "+".join(sorted(file.read_text() for file in inside.values()))
        for student, path in students(folder).items()
        if (inside := files_in(path / assignment))
    }
    return found, said


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("Zoë de Núñez_4411_assignsubmission_file/4-bounds.ipynb", "Zoë de Núñez"),
        ("Course/Zoe\u0308_4411_assignsubmission_file_4-bounds.ipynb", "Zoë"),
        ("nunezzoe_4411_90210_4-bounds-1.ipynb", "nunezzoe"),
        ("nunezzoe_LATE_4411_90210_my_1_2_copy.ipynb", "nunezzoe"),
        ("Ann_4411_assignsubmission_file_/hw/li_1_2_a.ipynb", "Ann"),
        (". Suharto_4411_assignsubmission_file/a.ipynb", "Suharto"),
        ("Participant_4411_assignsubmission_file/a.ipynb", "Participant 4411"),
        ("Group 2-Ann Lee_4411_assignsubmission_file_a.ipynb", "Group 2-Ann Lee"),
        ("Group 2_17_assignsubmission_file/a.ipynb", "Group 2"),
        ("Default group_assignsubmission_file/a.ipynb", "Default group"),
        ("anon_aB3x9_90210_my_1_2_a.ipynb", "anon aB3x9"),
        ("LATE_anon_12345_90210_a.ipynb", "anon 12345"),
        ("team_red_LATE_4411_90210_a.ipynb", "team_red"),
        ("team_2_4411_90210_a.ipynb", "team_2"),
        ("team_101_4411_90210_a.ipynb", "team_101"),
        ("team_2027_4411_90210_a.ipynb", "team_2027"),
        ("team_101_LATE_4411_90210_a.ipynb", "team_101"),
        ("li_LATE_101_4411_90210_a.ipynb", "li"),
        ("li_101_90210_4_bounds.ipynb", "li"),
        (".NET_17_assignsubmission_file/a.ipynb", "NET"),
        (".._17_assignsubmission_file/a.ipynb", "Group"),
        ("R amp; D_17_assignsubmission_file/a.ipynb", "R & D"),
        ("li_4411_90210_12345678_a.ipynb", "li"),
        ("feedback_4411_90210_a.ipynb", "feedback 4411"),
        (f"Task_al41{ATTEMPT}_a.ipynb", "al41"),
        (f"Task_4_1_al41{ATTEMPT}_my_1_2_a.ipynb", "al41"),
        ("ann/work/a.ipynb", "ann"),
        ("ann\\a.ipynb", "ann"),
        ("term/student one/work.ipynb", "student one"),
        ("student one/4-bounds/work.ipynb", "student one"),
    ],
)
def test_each_layout(tmp_path, path, student):
    found, _ = unpacked(tmp_path, {path: "work", f"__MACOSX/{path}": "", "a/.DS_Store": ""})
    assert found == {student: "work"}


@pytest.mark.parametrize(
    "paths",
    [
        ["ann/work/a.ipynb", "bo/work/a.ipynb"],
        ["term/ann/maths/a.ipynb", "term/bo/maths/a.ipynb"],
        ["ann/mine/a.ipynb", "bo/ours/a.ipynb"],
        ["term/ann/deep/er/a.ipynb", "term/bo/hw_1_2_a.ipynb"],
        [f"A_Task_ann{ATTEMPT}_a.ipynb", f"A_Task_bo{ATTEMPT}_a.ipynb"],
    ],
)
def test_two_students_are_never_merged(tmp_path, paths):
    assert unpacked(tmp_path, dict(zip(paths, "12", strict=True)))[0] == {"ann": "1", "bo": "2"}


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["lab_7001_4411_90210_a", "red_4412_90215_a"], ["lab_7001", "red"]),
        (["lab_7001_4411_90210_a", "lab_7001_4411_90211_b"], ["lab_7001"]),
        (["li_101_90210_20270109_a", "ng_102_90215_a"], ["li", "ng"]),
        (["li_101_90210_555_a", "li_101_90211_555_a"], ["li"]),
        (["team_101_4411_90210_a", "lab_101_4412_90211_a"], ["lab_101", "team_101"]),
    ],
)
def test_the_rest_of_a_canvas_zip_shows_which_number_is_the_id(tmp_path, files, students):
    assert list(unpacked(tmp_path, {f"{file}.ipynb": "" for file in files})[0]) == students


def test_a_later_download_corrects_an_id_and_keeps_the_folder(tmp_path):
    files = {"lab_7001_4411_90210_a.ipynb": "one"}
    unpacked(tmp_path, files)
    found, _ = unpacked(tmp_path, files | {"red_4412_90215_a.ipynb": "two"})
    assert found == {"lab": "one", "red": "two"}


def test_a_login_may_look_like_a_task(tmp_path):
    files = {"term/hw41/hw04/a.ipynb": "1", "term/v20481/v2/a.ipynb": "2"}
    assert unpacked(tmp_path, files)[0] == {"hw41": "1", "v20481": "2"}


def test_a_date_is_not_a_canvas_id(tmp_path):
    found, said = unpacked(tmp_path, {"ann_2027_01_09.ipynb": "", "bo_2027_02_01.ipynb": ""})
    assert (found, said.count("needs attention")) == ({}, 2)
    files = {"cy/a.ipynb": "1", "cy/log_2027_01_09.txt": "2"}
    assert unpacked(tmp_path, files)[0] == {"cy": "1+2"}


def test_sections_are_not_students(tmp_path):
    files = {"am/ann/a.ipynb": "1", "am/bo/a.ipynb": "2", "pm/cy/a.ipynb": "3", "am/list.txt": ""}
    assert unpacked(tmp_path, files)[0] == {"ann": "1", "bo": "2", "cy": "3"}


def test_a_loose_notebook_does_not_make_the_course_a_student(tmp_path):
    files = {"term/ann/a.ipynb": "1", "term/bo/a.ipynb": "2", "term/blank.ipynb": ""}
    assert unpacked(tmp_path, files)[0] == {"ann": "1", "bo": "2"}


def test_blackboards_receipt_gives_the_whole_username(tmp_path):
    files = {
        f"Task_a_lee{ATTEMPT}.txt": "Name: Ann Lee (a_lee)\r\n",
        f"Task_a_lee{ATTEMPT}_a.ipynb": "",
    }
    assert list(unpacked(tmp_path, files)[0]) == ["a_lee"]


def test_namesakes_stay_apart(tmp_path):
    found, _ = unpacked(tmp_path, {"li_1_7_a.ipynb": "one", "li_2_8_a.ipynb": "two"})
    assert found == {"li 1": "one", "li 2": "two"}
    assert unpacked(tmp_path, {"li_2_9_a.ipynb": "two"}, "next")[0] == {"li 2": "two"}


@pytest.mark.parametrize("layout", ["{}_9_a.ipynb", "{}_assignsubmission_file/a.ipynb"])
@pytest.mark.parametrize("again", [{}, {"li_1": "one"}, {"married_1": "one"}])
def test_a_later_namesake_renames_no_one(tmp_path, layout, again):
    unpacked(tmp_path, {layout.format("li_1"): "one"})
    later = {layout.format(who): text for who, text in ({"li_2": "two"} | again).items()}
    found, _ = unpacked(tmp_path, later)
    assert {student: text[:3] for student, text in found.items()} == {"li": "one", "li 2": "two"}


def test_moodle_numbers_students_afresh_for_each_assignment(tmp_path):
    path = "{}_assignsubmission_file/a.ipynb".format
    unpacked(tmp_path, {path("ann_1"): "", path("li_2"): "", path("li_3"): ""})
    found, _ = unpacked(tmp_path, {path("ann_2"): "a", path("li_7"): "b"}, "next")
    assert found == {"ann": "a", "li 7": "b"}


def test_marks_follow_anonymous_work_once_canvas_reveals_its_name(tmp_path):
    unpacked(tmp_path, {"anon_aB3x9_77_a.ipynb": "one"})
    assert unpacked(tmp_path, {"li_1_77_a.ipynb": "one"})[0] == {"anon aB3x9": "one+one"}


def test_nothing_is_overwritten_or_dropped_in_silence(tmp_path):
    unpacked(tmp_path, {"li/a.ipynb": "first"})
    for _ in range(2):
        found, said = unpacked(tmp_path, {"li/a.ipynb": "second", "whose.ipynb": "lost"})
        assert found == {"li": "first+second"}
    assert "kept the a.ipynb already there" in said
    assert "skipped whose.ipynb" in said
    assert (tmp_path / "class/_unsorted/4-bounds/whose.ipynb").read_text() == "lost"


def test_a_file_that_is_too_large_leaves_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr("growcourse.unpacking.MAX_MEGABYTES", 0)
    found, said = unpacked(tmp_path, {"li/a.ipynb": "large"})
    assert found == {"li": "li/a.ipynb is over 0 MB"}
    assert "needs attention" in said


def test_nothing_is_written_outside_the_folder(tmp_path):
    unpacked(tmp_path, {"../a.ipynb": "", "li/../../b.ipynb": ""})
    assert list(tmp_path.rglob("*.ipynb")) == []


def test_a_file_that_is_no_zip(tmp_path):
    (tmp_path / "all.zip").write_text("<html>Please log in</html>")
    with pytest.raises(CourseError, match="not a sound zip"):
        list(unpack(tmp_path / "all.zip", tmp_path, "4-bounds"))
