"""Print the names of growlib that the user docs show, for `tests/released/names.txt`.

Run it from the root of a release's checkout, with that folder on PYTHONPATH. A function is listed
with its arguments, of which "=" marks those with a default.
"""

import inspect
import json
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from pathlib import Path
from pkgutil import resolve_name

PAGES = ["README.md", "book/*.ipynb", "book/appendices/*.md", "book/assignments/source/*/*.ipynb"]
API_ENTRY = re.compile(r"^- \w+ `(growlib[\w.]*)`(?: <!-- :members:([^;]*?)(?:;.*)? -->)?$", re.M)
BOUND_ROW = re.compile(r"^\| `(\w+)` \| (.*?) \|", re.M)
TAIL_BOUND = "`ln_probability` `probability` `sample_size` `deviation`"


def text_of(page: Path) -> str:
    if page.suffix == ".md":
        return page.read_text("utf-8")
    return "\n".join("".join(cell["source"]) for cell in json.loads(page.read_bytes())["cells"])


def used_names(text: str) -> Iterator[str]:
    """What a page imports from growlib, and the dotted names that start with one of those."""
    imported = {"gl": "growlib", "growlib": "growlib"}
    for module, names in re.findall(r"from (growlib[\w.]*) import ([\w, ]+)", text):
        imported |= {name: f"{module}.{name}" for name in re.findall(r"\w+", names)}
    yield from imported.values()
    for first, rest in re.findall(r"(?<![\w./])(\w+)((?:\.\w+)+)", text):
        if first in imported:
            yield imported[first] + rest


def api_names(page: str) -> Iterator[str]:
    """The entries of the API page, with the members that it displays for each."""
    for entry in API_ENTRY.finditer(page):
        name, members = entry.groups()
        yield name
        if members is not None:
            for member in re.findall(r"\w+", members) or documented_members(resolve_name(name)):
                yield f"{name}.{member}"
    for bound, formulas in BOUND_ROW.findall(page):
        for formula in re.findall(r"`(\w+)`", formulas.replace("tail bound", TAIL_BOUND)):
            yield f"growlib.bounds.{bound}.{formula}"


def documented_members(owner: object) -> list[str]:
    """The members that Sphinx displays when it is not told which."""
    home = getattr(owner, "__module__", None) or owner.__name__
    return getattr(owner, "__all__", None) or [
        name
        for name, member in vars(owner).items()
        if getattr(getattr(member, "fget", member), "__module__", None) == home and member.__doc__
    ]


def attributes(name: str, docs: str) -> Iterator[str]:
    """The attributes of a class that its docstring names, or that the docs use."""
    kind = find(name)
    if inspect.isclass(kind) and name.endswith(f".{kind.__name__}"):
        shown = re.findall(r"`(\w+)", kind.__doc__ or "") + re.findall(r"\.(\w+)", docs)
        for attribute in {*vars(kind), *inspect.get_annotations(kind)} & set(shown):
            yield f"{name}.{attribute}"


def find(name: str) -> object:
    """The object with this name, or the type of a dataclass's field. None if there is neither."""
    owner, _, field = name.rpartition(".")
    if owner and is_dataclass(kind := find(owner)) and field in inspect.get_annotations(kind):
        return inspect.get_annotations(kind)[field]
    try:
        return resolve_name(name)
    except (ImportError, AttributeError):
        return None


def is_own(name: str) -> bool:
    """Whether the name exists, and is not a method of a dict or the like."""
    return find(name) is not None and not inspect.isbuiltin(find(name))


def described(name: str, docs: str) -> str:
    """The name, with its arguments if it is a function, or a class that the docs call."""
    thing, short = find(name), name.rpartition(".")[2]
    called_class = inspect.isclass(thing) and thing.__name__ == short and f"{short}(" in docs
    if not (inspect.isfunction(thing) or called_class):
        return name
    arguments = []
    for p in inspect.signature(thing).parameters.values():
        if p.kind == p.KEYWORD_ONLY and "*" not in arguments:
            arguments.append("*")
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            arguments.append(p.name if p.default is p.empty else f"{p.name}=")
    return f"{name}({', '.join(arguments)})"


def shown_names(root: Path) -> list[str]:
    pages = [text_of(page) for pattern in PAGES for page in sorted(root.glob(pattern))]
    docs = "\n".join(pages)
    names = {name for page in pages for name in used_names(page) if is_own(name)}
    names |= set(api_names(text_of(root / "book/appendices/api.md")))
    names |= {attribute for name in names for attribute in attributes(name, docs)}
    return [described(name, docs) for name in sorted(names) if "._" not in name]


if __name__ == "__main__":
    print("\n".join(shown_names(Path.cwd())))
