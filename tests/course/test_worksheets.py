"""The layouts follow Canvas's gradebook_exporter.rb and Moodle's gradingtable.php."""

import csv

import pytest
import tiny

from growcourse import CourseError
from growcourse.reports import Standing
from growcourse.unpacking import unpack
from growcourse.worksheets import fill

CANVAS = """Student,ID,SIS Login ID,Section,Essay (70),Assignment 4: Bounds (71),Final Score
,,,,,Manual Posting,
    Points Possible,,,,10.00,20.00,(read only)
"Li, Bo",1,bl1,A,-1.00,,70.00
"Li, Bo",2,bl2,A,8.00,3.00,80.00
"@SUM(1), Zoë",3,0042,A,,EX,
"Ng, Cy",4,cn,A,,5.00,
"""
MOODLE = """Identifier,Full name,Group,Grade,Maximum grade,Grade can be changed,Online text,\
Last modified (grade),Feedback comments
Participant 1,Bo Li,Team_A,,100.00,Yes,=1+1,-,- good
Participant 2,Bo Li,Team_A,,100.00,Yes,"two
lines",-,
Participant 3,Cy Ng,Team B,,100.00,Yes,,-,
Participant 4,Di Wu,Team B,,100.00,No,,-,
"""
ALONE = MOODLE.replace("Group,", "Status,")


@pytest.fixture
def filled(tmp_path):
    def filled(sheet, files, scores, column=None, delimiter=","):
        archive = tiny.zip_of(tmp_path / "all.zip", dict.fromkeys(files, ""))
        list(unpack(archive, tmp_path / "class", "4-bounds"))
        (tmp_path / "sheet.csv").write_bytes(sheet if isinstance(sheet, bytes) else sheet.encode())
        standings = [
            Standing(student, "4-bounds", 8, **(s if isinstance(s, dict) else {"score": s}))
            for student, s in scores.items()
        ]
        said = fill(tmp_path / "sheet.csv", tmp_path / "class", standings, column)
        with (tmp_path / "class/sheet-filled.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file, delimiter=delimiter)), "\n".join(said)

    return filled


def moodle(*prefixes):
    return [f"{prefix}_assignsubmission_file/a.ipynb" for prefix in prefixes]


def test_canvas_gets_marks_by_id_and_nothing_else_changes(filled):
    files = [f"{who}_9_a.ipynb" for who in ["libo_1", "libo_2", "zoe_3", "ngcy_4", "gone_5"]]
    scores = {"libo 1": 2, "libo 2": 7, "zoe": 8, "ngcy": {"score": 4, "unmarked": 1}, "gone": 1}
    rows, said = filled(CANVAS, files, scores)
    expected = CANVAS.replace("-1.00,,", "-1.00,5.00,").replace("3.00", "17.50").replace("@", "'@")
    assert rows == list(csv.reader(expected.splitlines()))
    for words in ["17.50 replaces 3.00", "ngcy, 4-bounds: left out", "gone, 4-bounds: needs att"]:
        assert words in said
    assert "scaled from 8 to 20: 2" in said


def test_canvas_with_decimal_commas(filled):
    sheet = "\ufeff" + CANVAS.replace("Points Possible", "Mögliche Punkte").replace(",", ";")
    rows, _ = filled(sheet.replace(".", ","), ["libo_1_9_a.ipynb"], {"libo": 7}, delimiter=";")
    assert (rows[0][0], rows[3][5]) == ("\ufeffStudent", "17,50")


def test_a_column_is_never_guessed(filled):
    sheet, work = CANVAS.replace("Bounds", "Theory"), (["libo_1_9_a.ipynb"], {"libo": 4})
    with pytest.raises(CourseError, match=r"COLUMN=.*Essay \(70\)"):
        filled(sheet, *work)
    assert filled(sheet, *work, column="essay")[0][3][4:6] == ["5.00", ""]


ONE_COLUMN = """Student,ID,Section,{} (77)
    Points Possible,,,{}
"Oak, Ida",4411,A,
"Li, Bo",101,A,1.00
"Ng, Cy",7001,A,1.00
"""


@pytest.mark.parametrize("title", ["Midterm exam", "Quiz 4", "Homework 5", "Homework", "HW 4.1"])
def test_the_only_column_may_be_another_assignments(filled, title):
    work = ONE_COLUMN.format(title, 10), ["libo_101_9_a.ipynb"], {"libo": 4}
    with pytest.raises(CourseError, match="COLUMN="):
        filled(*work)
    assert filled(*work, column=title)[0][3][3] == "5.00"


@pytest.mark.parametrize("title", ["Homework 4", "HW04", "Bounds", "Assignment 4: Bounds"])
def test_the_only_column_is_filled_if_its_title_fits(filled, title):
    rows, _ = filled(ONE_COLUMN.format(title, '"1,000.00"'), ["libo_101_9_a.ipynb"], {"libo": 4})
    assert rows[3][3] == "500.00"


def test_a_maximum_that_may_be_thousands_is_refused(filled):
    with pytest.raises(CourseError, match=r"not '1\.000'"):
        filled(ONE_COLUMN.format("Bounds", "1.000"), ["libo_101_9_a.ipynb"], {"libo": 4})


@pytest.mark.parametrize(
    ("file", "folder", "marks"),
    [
        ("team_101_4411_90210_a", "team_101", ["5.00", "1.00", "1.00"]),
        ("team_7001_4411_90210_a", "team", ["5.00", "1.00", "1.00"]),
        ("libo_101_4411_90210_a", "libo_101", ["", "5.00", "1.00"]),
        ("red_4411_90210_4_bounds", "red", ["5.00", "1.00", "1.00"]),
        ("ngcy_7001_90210_2027_a", "ngcy", ["", "1.00", "5.00"]),
    ],
)
def test_the_gradebook_settles_which_number_is_the_id(filled, file, folder, marks):
    rows, _ = filled(ONE_COLUMN.format("Bounds", 10), [f"{file}.ipynb"], {folder: 4})
    assert [row[3] for row in rows[2:]] == marks


@pytest.mark.parametrize(
    ("group", "rival", "in_zip", "folder"),
    [
        ("R & D", "R D", "R amp; D", "R & D"),
        ("R &amp; D", "RD", "R amp; D", "R & D"),
        ("p < 0.05", "p > 0.05", "p lt; 0.05", "p lt; 0.05"),
        (".NET", "NET", ".NET", "NET"),
        ("... and Bo's", "B", "... and Bos", "and Bos"),
        ("C++", "C#", "C++", "C++"),
        ("🙂", "", "🙂", "🙂"),
    ],
)
def test_a_moodle_groups_name_may_hold_any_sign(filled, group, rival, in_zip, folder):
    sheet = MOODLE.replace("Team_A", group).replace("Team B", rival)
    rows, _ = filled(sheet, moodle(f"{in_zip}_3"), {folder: 4})
    assert [row[3] for row in rows[1:]] == ["50.00", "50.00", "", ""]


@pytest.mark.parametrize(
    ("maximum", "mark"),
    [("100", "87.50"), ("100.000", "87.500"), ("1.000", "0.875"), ('"10,00000"', "8,75000")],
)
def test_moodle_shows_any_number_of_decimals(filled, maximum, mark):
    rows, _ = filled(ALONE.replace("100.00", maximum), moodle("Bo Li_1"), {"Bo Li": 7})
    assert rows[1][3] == mark


def test_plain_folders_match_only_a_unique_name(filled):
    rows, said = filled(CANVAS, [], {"Bo Li": 1, "Cy Ng": 8, "bl1": 4})
    assert [row[5] for row in rows[3:]] == ["10.00", "3.00", "EX", "20.00"]
    assert "Bo Li, 4-bounds: needs attention" in said


@pytest.mark.parametrize(
    ("sheet", "files", "scores", "marks"),
    [
        (ALONE, moodle("Bo Li_2", "Di Wu_4"), {"Bo Li": 2, "Di Wu": 8}, ["", "25.00", "", ""]),
        (ALONE, moodle("Participant_3"), {"Participant 3": 0}, ["", "", "0.00", ""]),
        (MOODLE, moodle("Team A_3"), {"Team A": 4}, ["50.00", "50.00", "", ""]),
        (MOODLE, moodle("Team B-Cy Ng_3"), {"Team B-Cy Ng": 4}, ["", "", "50.00", ""]),
        (ALONE, moodle("Bo Li_1"), {"Bo Li": {"score": 0, "attention": ["?"]}}, [""] * 4),
    ],
)
def test_moodle(filled, sheet, files, scores, marks):
    rows, _ = filled(sheet, files, scores)
    assert [row[3] for row in rows[1:]] == marks
    assert rows[1][6:] == ["'=1+1", "-", "- good"]
    assert rows[2][6] == "two\nlines"


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (ALONE.replace("Participant ", "Participant 9"), "Is it this assignment's"),
        (ALONE.replace("Identifier", "ID"), "in English"),
        (ALONE.replace("Maximum grade", "Scale"), "graded in points"),
        (ALONE.replace("Cy Ng", "Ng, Cy, Jr"), "more cells than headings"),
        (ALONE.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_sheet_that_cannot_be_filled(filled, sheet, message):
    with pytest.raises(CourseError, match=message):
        filled(sheet, moodle("Bo Li_1"), {"Bo Li": 2})


def test_from_a_zip_to_an_upload(room, blank, tmp_path, no_kernel):
    room.unpack({"libo_2_9_a.ipynb": tiny.solved(blank)})
    room.grade()
    room.mark("libo", why=1, how=1)
    (tmp_path / "Grades.csv").write_text(CANVAS, "utf-8")
    room.make("report", "--worksheet", tmp_path / "Grades.csv", "--column", "Essay")
    assert room.rows("Grades-filled.csv")[3]["Essay (70)"] == "10.00"
