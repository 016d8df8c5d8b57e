"""Fill in Canvas's gradebook or Moodle's grading worksheet, ready to upload."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from growcourse import CourseError, platforms
from growcourse.platforms import Account
from growcourse.reports import Standing, as_text
from growcourse.saving import save_file

Row = list[str]
# The headings by which each platform's file is known.
HEADINGS = {"Canvas": {"id", "section"}, "Moodle": {"identifier", "grade"}}
NAMES = ["student", "full name", "sis login id", "email address", "username"]
# Beside its number, as in "Homework 4", these words say that a column is an assignment's.
GENERIC = {"assignment", "homework", "hw", "problem", "set", "pset", "ps"}
BOM = "\ufeff"


@dataclass
class Sheet:
    platform: str
    delimiter: str
    titles: Row  # as they were written
    rows: list[Row]

    @property
    def headings(self) -> Row:
        return [title.strip().casefold() for title in self.titles]

    def get(self, row: Row, heading: str) -> str:
        return row[self.headings.index(heading)].strip() if heading in self.headings else ""

    def id(self, row: Row) -> str:
        """Empty for a row that is no student's. Moodle writes "Participant 4411"."""
        text = self.get(row, "id" if self.platform == "Canvas" else "identifier")
        match = re.fullmatch(r"\D*(\d+)(\.0+)?", text)
        return match[1] if match else ""


def fill(path: Path, folder: Path, standings: list[Standing], title: str | None) -> list[str]:
    """Write a copy of the file into `folder`, with every settled mark. Return what to tell."""
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not a CSV file in UTF-8; export it again") from None
    sheet = _parse(text.removeprefix(BOM), path)
    accounts = {(a.student, a.assignment): a for a in platforms.read_register(folder)}
    handed_in = [standing for standing in standings if not standing.missing or standing.attention]
    rows = [_rows(sheet, s, accounts.get((s.student, s.assignment))) for s in handed_in]
    work = list(zip(handed_in, rows, strict=True))

    said: list[str] = []
    for name, column in _columns(sheet, work, title).items():
        said += _enter(sheet, column, [pair for pair in work if pair[0].assignment == name])

    # Neither platform reads back what students wrote, so it can be made safe for a spreadsheet.
    last = sheet.headings.index("id") if sheet.platform == "Canvas" else len(sheet.titles)
    if "last modified (grade)" in sheet.headings:
        last = sheet.headings.index("last modified (grade)")
    for row in sheet.rows:
        row[:last] = [
            c if re.fullmatch(r'-[\d.,]*|="[^"]*"', c) else as_text(c) for c in row[:last]
        ]
    csv.writer(filled := StringIO(), delimiter=sheet.delimiter).writerows(
        [sheet.titles, *sheet.rows]
    )
    target = folder / f"{path.stem}-filled.csv"
    save_file(target, BOM * text.startswith(BOM) + filled.getvalue())
    return [*said, f"Wrote {target}, to upload to {sheet.platform}."]


def _parse(text: str, path: Path) -> Sheet:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle's has whole essays
    for delimiter in ",;\t":  # Canvas uses ; where the decimal mark is a comma
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter)
        rows = [row for row in reader if "".join(row).strip()]
        for platform, needed in HEADINGS.items():
            if rows and needed <= {title.strip().casefold() for title in rows[0]}:
                width = len(rows[0])
                for row in rows:
                    if "".join(row[width:]).strip():
                        raise CourseError(
                            f"in {path}, the row of {row[0]} has more cells than headings"
                        )
                padded = [(row + [""] * width)[:width] for row in rows[1:]]
                return Sheet(platform, delimiter, rows[0], padded)
    raise CourseError(
        f"the first row of {path} lacks the headings of Canvas's gradebook (ID, Section) and of "
        "Moodle's grading worksheet (Identifier, Grade); export it again, in English"
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name)).casefold()


def _rows(sheet: Sheet, standing: Standing, account: Account | None) -> list[Row]:
    """The rows that get this mark: by the platform's id or, if there is none, by a unique name."""
    rows = [row for row in sheet.rows if sheet.id(row)]
    if account and account.platform == sheet.platform == "Canvas":
        return _canvas_rows(sheet, rows, account)
    if account and account.platform == sheet.platform == "Moodle":
        return _moodle_rows(sheet, rows, account)
    named = [row for row in rows if _plain(standing.student) in _names(sheet, row)]
    return named if len(named) == 1 else []


def _names(sheet: Sheet, row: Row) -> set[str]:
    last, _, first = sheet.get(row, "student").partition(",")
    last, first = last or sheet.get(row, "lastname"), first or sheet.get(row, "firstname")
    spellings = [first + last, last + first, *(sheet.get(row, heading) for heading in NAMES)]
    return {*map(_plain, spellings)} - {""}


def _canvas_rows(sheet: Sheet, rows: list[Row], account: Account) -> list[Row]:
    """In team_101_4411_90210_a.ipynb the id is 4411, unless the student 101 is called Team."""

    def with_id(number: str) -> list[Row]:
        return [row for row in rows if sheet.id(row) == number]

    readings = [platforms.canvas_readings(file) for file in account.uploads]
    if not readings or any(len(each) < 2 for each in readings):
        return with_id(account.id)
    plain, group = readings[0]
    if len({each[1]["id"] for each in readings}) > 1:  # these were numbers of uploads
        return with_id(plain["id"])
    named = [row for row in with_id(plain["id"]) if _plain(plain["name"]) in _names(sheet, row)]
    # A small number after the upload's, as in red_4411_90210_4_bounds.ipynb, is the file's own.
    starts_the_file = group["order"] and 100 * int(group["order"]) < int(group["id"])
    return named or with_id((plain if starts_the_file else group)["id"])


def _moodle_rows(sheet: Sheet, rows: list[Row], account: Account) -> list[Row]:
    """Moodle names a group's work for the group and its id, or else "GROUP-MEMBER" and theirs."""
    by_id = [row for row in rows if sheet.id(row) == account.id]
    if "group" not in sheet.headings:
        return by_id
    groups = {sheet.get(row, "group") for row in rows} - {""}
    spelt = {group: platforms.as_moodle_names_it(group) for group in groups}
    name = " ".join(account.name.split())
    exact = [group for group in groups if spelt[group] == name or group == name]
    alike = [group for group in groups if _plain(spelt[group]) == _plain(name) != ""]
    if fits := exact or alike:
        return [row for row in rows if [sheet.get(row, "group")] == fits]
    group = sheet.get(by_id[0], "group") if by_id else ""
    starts = _plain(group), _plain(spelt.get(group, ""))
    return by_id if _plain(name).startswith(starts) else []


def _columns(
    sheet: Sheet, work: list[tuple[Standing, list[Row]]], title: str | None
) -> dict[str, int]:
    """Each assignment that the sheet has a place for, and its column."""
    names = sorted({standing.assignment for standing, rows in work if rows})
    if not names:
        raise CourseError(
            "no row of the worksheet belongs to anyone who was graded. Is it this assignment's? "
            "If Canvas hid the names, reveal them, and unpack a new download"
        )
    if sheet.platform == "Moodle":
        places = [sheet.headings.index("grade")]
    else:
        places = [i for i, text in enumerate(sheet.headings) if re.search(r"\(\d+\)$", text)]
    titles = {i: re.sub(r"\(\d+\)$", "", sheet.headings[i]).strip() for i in places}
    if title and sheet.platform == "Canvas":
        places = [i for i in places if title.strip().casefold() in (titles[i], sheet.headings[i])]
    if len(names) == len(places) == 1:
        words, ours = _words(titles[places[0]]), _words(names[0])
        numbers = {word for word in ours if word.isdecimal()}
        says_so = words - GENERIC in (numbers or ours, ours - numbers or ours)
        if title or sheet.platform == "Moodle" or says_so:
            return {names[0]: places[0]}

    columns = {}
    for name in names if not title else []:
        fits = [i for i in places if _words(name) <= _words(titles[i])]
        if len(fits) == 1:
            columns[name] = fits[0]
    if columns and len(set(columns.values())) == len(columns):
        return columns
    advice = f"say which assignment, with --assignment (ASSIGNMENT=) one of {', '.join(names)}"
    if sheet.platform == "Canvas":
        choices = "; ".join(sheet.titles[i] for i in titles)
        advice += f", and which column, with --column (COLUMN=) one of: {choices}"
    raise CourseError(f"cannot tell where the marks go; {advice}")


def _words(title: str) -> set[str]:
    """Its words and numbers, so that HW04 has "hw" and "4"."""
    found = re.findall(r"\d+|[^\W\d_]+", title.casefold())
    return {str(int(word)) if word.isdecimal() else word for word in found}


def _enter(sheet: Sheet, column: int, work: list[tuple[Standing, list[Row]]]) -> Iterator[str]:
    """Write one assignment's marks. Every other cell keeps what the platform put there."""
    claims = Counter(sheet.id(row) for _, rows in work for row in rows)
    entered, scales = 0, set()
    for standing, rows in work:
        who = f"{standing.student}, {standing.assignment}"
        if standing.attention or standing.unmarked or standing.score is None:
            yield f"{who}: left out, since the mark is not settled"
            continue
        if not rows or any(claims[sheet.id(row)] > 1 for row in rows):
            yield f"{who}: needs attention: no row is theirs alone; enter {standing.score:g}"
            continue
        for row in rows:
            old, written = row[column].strip(), _maximum(sheet, row, column)
            if old.upper() in ("EX", "N/A") or sheet.get(row, "grade can be changed") == "No":
                yield f"{who}: left as {old or 'it was'}, since it is excused, hidden or locked"
                continue
            maximum, point, places = _number(written, sheet.platform, sheet.titles[column])
            scales.add(maximum)
            mark = standing.score * maximum / standing.max_score
            row[column] = f"{mark:.{max(2, places)}f}".replace(".", point)
            entered += 1
            if old and old != row[column]:
                yield f"{who}: {row[column]} replaces {old}"
    name, ours = work[0][0].assignment, work[0][0].max_score
    scaled = "".join(f", scaled from {ours:g} to {scale:g}" for scale in scales - {ours})
    yield f"Marks for {name} entered under {sheet.titles[column]!r}{scaled}: {entered}"


def _maximum(sheet: Sheet, row: Row, column: int) -> str:
    if sheet.platform == "Moodle":
        return sheet.get(row, "maximum grade")
    # Canvas has it in the row "Points Possible", the only one with a number and no student.
    points = [each[column].strip() for each in sheet.rows if not sheet.id(each)]
    return next((text for text in points if text[:1].isdigit()), "")


def _number(text: str, platform: str, title: str) -> tuple[float, str, int]:
    """The value of a maximum, its decimal mark, and its number of decimal places."""
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[,. ]\d{3})+?)(?:([.,])(\d+))?", text)
    whole, point, decimals = match.groups("") if match else ("0", "", "")
    value = float(re.sub(r"\D", "", whole) + f".{decimals}")
    # Moodle shows up to five decimals, and never groups thousands. Canvas does.
    ambiguous = platform == "Canvas" and re.fullmatch(r"[1-9]\d?[.,]\d{3}", text)
    if not value or ambiguous or (point and point in whole):
        raise CourseError(
            f"the points possible for {title!r} should be a number such as 100.00, not {text!r}; "
            "set the assignment to be graded in points, and export again"
        )
    return value, point or ".", len(decimals)
