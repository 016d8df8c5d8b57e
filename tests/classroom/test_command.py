import re
from pathlib import Path

import pytest

from growlib.classroom.command import main


def test_new_writes_all_that_the_contents_list(tmp_path):
    main(["new", str(tmp_path / "a" / "b")])
    book = tmp_path / "a" / "b"
    for page in re.findall(r"(?:root|file): (\S+)", (book / "_toc.yml").read_text("utf-8")):
        assert list(book.glob(f"{page}.*")), page
    assert len(list(book.glob("book/assignments/release/*/*.ipynb"))) == 7
    assert not (book / "book/assignments/source").exists()


def test_new_never_overwrites(tmp_path, capsys):
    main(["new", str(tmp_path)])
    mine, lost = tmp_path / "book/start-here.ipynb", tmp_path / "_config.yml"
    mine.write_text("my work")
    lost.unlink()
    main(["new", str(tmp_path)])
    assert mine.read_text() == "my work"
    assert lost.exists()
    said = capsys.readouterr().out
    assert f"kept your {Path('book/start-here.ipynb')}" in said
    assert f"{tmp_path}: 1\n" in said


def test_a_file_in_the_way_is_explained(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(SystemExit, match="1"):
        main(["new", str(tmp_path / "taken")])
    assert "cannot write the book" in capsys.readouterr().err
    assert (tmp_path / "taken").read_text() == "mine"
