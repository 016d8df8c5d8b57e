"""Sort a learning platform's zip of one assignment into a folder for each student."""

import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from growcourse import COURSE, FEEDBACK, UNSORTED, CourseError, platforms
from growcourse.book_files import is_clutter
from growcourse.notebooks import MAX_MEGABYTES
from growcourse.platforms import Account
from growcourse.saving import save_file
from growcourse.submissions import students

NOT_A_NAME = re.compile(  # hw04 is a task, but hw41 may be a login
    r"((home)?work|hw|assignment|notebook|submission|attempt|draft|version|v)s?[\W_]*([01]?\d)?"
    r"|code|src|files|final|old|data",
    re.IGNORECASE,
)


class Owner(NamedTuple):
    platform: str  # empty for a plain folder
    id: str
    name: str


Files = list[tuple[ZipInfo, str]]  # each entry, and its path within the student's folder


def unpack(archive: Path, folder: Path, assignment: str) -> Iterator[str]:
    """Yields a line about each file. No file is ever overwritten."""
    try:
        with ZipFile(archive) as zipped:
            yield from _unpack(zipped, archive.stat().st_mtime_ns, folder, assignment)
    except BadZipFile as error:
        raise CourseError(f"{archive} is not a sound zip file: {error}") from None


def _unpack(zipped: ZipFile, saved: int, folder: Path, assignment: str) -> Iterator[str]:
    folder.mkdir(parents=True, exist_ok=True)
    register = platforms.read_register(folder)
    newest = max((entry.date_time for entry in zipped.infolist()), default=())
    download = "".join(f"{part:04}" for part in newest) + f" {saved:020}"
    owners = _owners(zipped, assignment, set(students(folder)))
    for entry, file in owners.pop(None, []):
        yield f"skipped {entry.filename}: its name does not say whose it is"
        if ".ipynb" in file.lower() or file.lower().endswith(".zip"):
            target = _extract(zipped, entry, folder / UNSORTED / assignment / file)
            yield f"needs attention: move {target} into its student's folder"

    namesakes = Counter(owner.name.casefold() for owner in owners if owner)
    for owner, files in owners.items():
        assert owner
        account = _known(owner, files, assignment, register)
        if not account:
            alone = namesakes[owner.name.casefold()] == 1
            student = _new_student(owner, files, alone, folder, assignment, register)
            register.append(account := Account(student, assignment, *owner))
            platforms.write_register(folder, register)
        home = students(folder).get(account.student, folder / account.student) / assignment
        for entry, file in files:
            name = (target := _extract(zipped, entry, home / file)).relative_to(home).as_posix()
            order = platforms.upload_order(file, owner.id)
            order = download if owner.platform == "Moodle" else order
            account.uploads[name] = max(order, account.uploads.get(name, ""))
            if target.suffix == ".skipped":
                yield f"{account.student}: needs attention: {target.read_text('utf-8')}"
            elif name != file:
                yield f"{account.student}: kept the {file} already there, and added {name}"
            else:
                yield f"{account.student}: {name if owner.platform else entry.filename}"
    platforms.write_register(folder, register)


def _owners(zipped: ZipFile, assignment: str, known: set[str]) -> dict[Owner | None, Files]:
    paths = {}
    for entry in zipped.infolist():
        path = unicodedata.normalize("NFC", entry.filename).replace("\\", "/").lstrip("/")
        if not path.endswith("/") and not _is_clutter(path):
            paths[entry] = path
    work = [path for path in paths.values() if ".ipynb" in path.lower()] or list(paths.values())
    platform = platforms.maker_of(work)

    owners: dict[Owner | None, Files] = defaultdict(list)
    if not platform:
        for entry, owner, file in _by_folder(paths, work, assignment, known):
            owners[owner].append((entry, file))
        return owners
    matches = {entry: platforms.PLATFORMS[platform].search(path) for entry, path in paths.items()}
    if platform == "Canvas":
        readings = platforms.read_canvas(list(paths.values()))
        matches = {entry: readings[path] for entry, path in paths.items()}
    usernames = _usernames(zipped, matches, known) if platform == "Blackboard" else {}
    for entry, match in matches.items():
        if not match:
            owners[None].append((entry, PurePosixPath(paths[entry]).name))
            continue
        name = usernames.get(match["name"], match["name"]) or "anon"
        number = match.groupdict().get("anonymous") or match.groupdict().get("id") or name
        name = re.sub(r"^\.+ (?=\S)", "", name)  # in Moodle, "." stands for a missing first name
        owners[Owner(platform, number, name.strip())].append((entry, match["file"]))
    return owners


def _is_clutter(path: str) -> bool:
    """A Moodle group may be called .NET, but it has no _ in its name, as ._ files of macOS do."""
    match = platforms.MOODLE.search(path)
    if match and not match["name"].startswith("._"):
        path = f"{path[: match.start('name')]}name{path[match.end('name') :]}"
    return is_clutter(PurePosixPath(path).parts)


def _usernames(
    zipped: ZipFile, matches: dict[ZipInfo, re.Match[str] | None], known: set[str]
) -> dict[str, str]:
    """Blackboard joins the title to the username with _, which either of them may also hold."""
    stems = {match["name"] for match in matches.values() if match}
    words = zip(*(stem.split("_")[:-1] for stem in stems), strict=False)
    title = "_".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, words))
    named = set(known)
    for entry, match in matches.items():
        if match and match["file"].endswith(f"{match['order']}.txt"):  # the receipt
            first_line = _content(zipped, entry).decode(errors="replace").partition("\n")[0]
            named.update(re.findall(r"\(([^()]+)\)\s*$", first_line))
    usernames = {}
    for stem in stems:
        endings = [stem[i + 1 :] for i, letter in enumerate(stem) if letter == "_"]
        shortest = stem.removeprefix(f"{title}_")
        usernames[stem] = next((e for e in endings if e in named and shortest in e), shortest)
    return usernames


def _by_folder(
    paths: dict[ZipInfo, str], work: list[str], assignment: str, known: set[str]
) -> Iterator[tuple[ZipInfo, Owner | None, str]]:
    """A folder for each student, perhaps within folders for the course and its sections."""

    def names(path: str) -> tuple[str, ...]:
        parts = [part for part in PurePosixPath(path).parts[:-1] if part != assignment]
        likely = tuple(part for part in parts if not NOT_A_NAME.fullmatch(part))
        return likely or tuple(part for part in parts if part in known)

    nests, level = {names(path) for path in work} - {()}, 0
    while _holds_students(nests, level, known):
        level += 1
        nests = {nest for nest in nests if len(nest) > level}
    for entry, path in paths.items():
        parts, nest = PurePosixPath(path).parts, names(path)
        if len(nest) > level:
            inside = [part for part in parts[parts.index(nest[level]) + 1 :] if part != assignment]
            yield entry, Owner("", nest[level], nest[level]), "/".join(inside) or parts[-1]
        else:
            yield entry, None, parts[-1]


def _holds_students(nests: set[tuple[str, ...]], level: int, known: set[str]) -> bool:
    """Whether the folders at this depth are a course or its sections, and not yet students."""
    outer = {nest[: level + 1] for nest in nests}
    inner = {nest[: level + 2] for nest in nests if len(nest) > level + 1}
    only_folders = all(len(nest) > level + 1 for nest in nests)
    if not inner or any(nest[-1] in known for nest in outer):
        return False
    if len(outer) == 1:
        return only_folders or len(inner) > 1
    return only_folders and len({nest[-1] for nest in inner}) == len(inner) > len(outer)


def _known(owner: Owner, files: Files, assignment: str, register: list[Account]) -> Account | None:
    ours = [a for a in register if (a.assignment, a.platform) == (assignment, owner.platform)]
    uploads = {platforms.upload_order(file, owner.id) for _, file in files} - {""}
    for account in ours:
        if account.id == owner.id:
            return account
    for account in ours:  # once Canvas reveals a name, the uploads keep their numbers
        if account.id.startswith("anon_") and uploads & set(account.uploads.values()):
            account.id = owner.id
            return account
    for account in ours:  # a fuller download may show that a file's name was misread
        if owner.platform == "Canvas" and any(file in account.uploads for _, file in files):
            account.id, account.name = owner.id, owner.name
            return account
    return None


def _new_student(
    owner: Owner, files: Files, alone: bool, folder: Path, assignment: str, register: list[Account]
) -> str:
    """The folder for someone's first work on this assignment. No folder is ever renamed."""
    # A folder whose name began with a dot would be hidden, and never graded.
    name = owner.name.replace("amp;", "&").lstrip(". ") or "Group"
    nameless = owner.name in ("Participant", "anon")
    numbered = f"{name} {owner.id.removeprefix('anon_')}"
    same = [a for a in register if a.platform == owner.platform]
    if owner.platform != "Moodle" and not nameless:  # the id lasts from one assignment to the next
        for account in same:
            if account.id == owner.id and account.name != "anon":
                return account.student

    roster = students(folder)
    rivals = [a for a in register if a.student.casefold() == name.casefold() and a.platform]
    if owner.platform == "Moodle":  # only the name can link one assignment to another
        rivals = [a for a in rivals if a.assignment == assignment]
        earlier = [a for a in same if a.assignment != assignment]
        rivals += [a for a in earlier if a.name == owner.name and a.student not in (name, a.name)]
    reserved = name.casefold() in (FEEDBACK, COURSE, UNSORTED)
    if owner.id == owner.name and not reserved:
        return name
    if nameless or reserved or rivals or numbered in roster:
        return numbered
    # A folder that is not in the register belongs to whichever namesake's work it holds.
    home = roster.get(name, folder / name) / assignment
    sums = {zlib.crc32(path.read_bytes()) for path in home.rglob("*") if path.is_file()}
    return name if alone or any(entry.CRC in sums for entry, _ in files) else numbered


def _content(zipped: ZipFile, entry: ZipInfo) -> bytes:
    if entry.file_size > MAX_MEGABYTES * 2**20:
        raise CourseError(f"{entry.filename} is over {MAX_MEGABYTES} MB")
    try:
        return zipped.read(entry)
    except (BadZipFile, zlib.error, RuntimeError) as error:  # damaged, or encrypted
        raise CourseError(f"{entry.filename} cannot be read from the zip: {error}") from None


def _extract(zipped: ZipFile, entry: ZipInfo, target: Path) -> Path:
    """Where the file now is. One that cannot be had leaves a note, so that it is not forgotten."""
    try:
        content = _content(zipped, entry)
    except CourseError as error:
        content, target = str(error).encode(), target.with_name(f"{target.name}.skipped")
    path, numbers = target, count(2)
    while path.exists() and path.read_bytes() != content:
        path = target.with_stem(f"{target.stem} [{next(numbers)}]")
    if not path.exists():
        save_file(path, content)
    return path
