"""How learning platforms name what they export, and our register of who is who."""

import html
import json
import math
import re
import unicodedata
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from statistics import median

from growcourse import COURSE
from growcourse.saving import save_file

# Moodle: NAME_ID_assignsubmission_file/PATH, or the same with _ for the /. NAME may be a group's,
# or "Participant" in blind marking. The default group has no ID.
MOODLE = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
# Blackboard: TITLE_USERNAME_attempt_TIME_FILE, and a receipt, TITLE_USERNAME_attempt_TIME.txt.
BLACKBOARD = re.compile(
    r"(?:^|/)(?P<file>(?P<name>[^/]+?_[^/]+?)_attempt_(?P<order>\d{4}(?:-\d\d){5}).*)"
)
# Canvas: NAME_[LATE_]ID_UPLOAD_FILE, or [LATE_]anon_ID_UPLOAD_FILE.
_UPLOAD = r"_(?:(?P<order>\d+)_[^/]*|(?:text|link)\.html))$"
CANVAS = re.compile(
    r"(?:^|/)(?P<file>(?:(?:LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^/]+?)(?:_LATE|_late)?_(?P<id>\d+))" + _UPLOAD
)
# A group's NAME may end in a number, and a FILE may start with one, so some paths read both ways.
CANVAS_GROUP = re.compile(
    r"(?:^|/)(?P<file>(?!(?:LATE_)?anon_)(?P<name>[^/]+?(?<!_LATE)(?<!_late)_\d+)_(?P<id>[1-9]\d*)"
    + _UPLOAD
)
PLATFORMS = {"Moodle": MOODLE, "Blackboard": BLACKBOARD, "Canvas": CANVAS}


@dataclass
class Account:
    """Whom a platform says that one student's folder belongs to, for one assignment.

    Moodle gives a student a new id for each assignment. `uploads` has text that sorts the files
    by age. Moodle dates none, so there it is the date of the last zip that held each.
    """

    student: str
    assignment: str
    platform: str
    id: str
    name: str
    uploads: dict[str, str] = field(default_factory=dict)


def read_register(folder: Path) -> list[Account]:
    path = folder / COURSE / "register.json"
    return [Account(**each) for each in json.loads(path.read_bytes())] if path.exists() else []


def write_register(folder: Path, accounts: list[Account]) -> None:
    save_file(folder / COURSE / "register.json", json.dumps([*map(asdict, accounts)], indent=1))


def maker_of(paths: list[str]) -> str:
    """Which platform made a zip, if any. Students' own names for files may look like Canvas's."""
    for name in ["Moodle", "Blackboard"]:
        if any(map(PLATFORMS[name].search, paths)):
            return name
    matches = [match for match in read_canvas(paths).values() if match]
    names = {(match["id"], match["name"]) for match in matches}
    one_name_each = len(names) == len(dict(names))
    one_folder = len({PurePosixPath(path).parent for path in paths}) == 1
    return "Canvas" if matches and one_name_each and one_folder else ""


def canvas_readings(path: str) -> list[re.Match[str]]:
    """Each way to split the path into a name, an id and an upload, the shortest name first."""
    if not (plain := CANVAS.search(path)):
        return []
    group = CANVAS_GROUP.search(path)
    return (
        [plain, group] if group and group["name"] == f"{plain['name']}_{plain['id']}" else [plain]
    )


def read_canvas(paths: list[str]) -> dict[str, re.Match[str] | None]:
    """The likeliest reading of each path in one download. The gradebook has the last word."""
    readings = {path: canvas_readings(path) for path in paths}
    every = [match for each in readings.values() for match in each]
    owners = Counter((match["name"], match["id"]) for match in every)
    uploads = Counter(match["order"] for match in every if match["order"])
    sure = [each[0] for each in readings.values() if len(each) == 1 and each[0]["order"]]
    usual = median(math.log1p(int(match["order"])) for match in sure) if sure else None

    def choose(plain: re.Match[str], group: re.Match[str]) -> re.Match[str]:
        if uploads[plain["order"]] > 1:  # no two uploads have one number
            return group
        if owners[plain["name"], plain["id"]] > 1:
            return plain
        if not group["order"]:  # text or a link, which follows the id
            return group
        if usual is not None:  # uploads for one assignment have numbers of about the same size
            gaps = [abs(math.log1p(int(match["order"])) - usual) for match in (plain, group)]
            if abs(gaps[0] - gaps[1]) > 0.1:
                return plain if gaps[0] < gaps[1] else group
        like_a_label = re.fullmatch(r"\d{1,3}|0\d*|20\d\d", plain["id"])
        return group if like_a_label and min(int(group["id"]), int(group["order"])) > 99 else plain

    return {p: choose(*r) if len(r) > 1 else next(iter(r), None) for p, r in readings.items()}


def upload_order(file: str, owner: str | None = None) -> str:
    """Text that sorts one student's uploads by age, or nothing if the name does not say."""
    theirs = next((match for match in canvas_readings(file) if match["id"] == owner), None)
    match = BLACKBOARD.search(file) or theirs or read_canvas([file])[file]
    return match["order"].zfill(24) if match and match["order"] else ""


def as_moodle_names_it(group: str) -> str:
    """A group's name as it is in a zip. Moodle writes it as HTML, and then drops some signs."""
    text = re.sub(r"<[a-zA-Z/][^>]*>", "", unicodedata.normalize("NFC", group))
    text = re.sub(r"""[&<>"`|':\\/]""", "", html.escape(html.unescape(text), quote=False))
    return " ".join(text.replace("_", " ").split())
