from functools import cache

import pytest
import tiny
from nbgrader import api

from growcourse import masters

# For each new gradebook, nbgrader starts a program to ask for this constant.
api.get_alembic_version = cache(api.get_alembic_version)


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    tiny.write_master(folder := tmp_path_factory.mktemp("source"))
    return folder


@pytest.fixture(scope="session")
def handout(source, tmp_path_factory):
    """The folder that students get."""
    masters.write_student_copies(
        source, [tiny.NAME], tiny.SEED, to := tmp_path_factory.mktemp("to")
    )
    return to / tiny.NAME


@pytest.fixture
def blank(handout):
    return masters.read(tiny.path_in(handout.parent))


@pytest.fixture
def no_kernel(monkeypatch):
    """Run cells in this process, for tests of what happens before and after the run."""
    monkeypatch.setattr("growcourse.kernels.started", tiny.in_this_process)


@pytest.fixture
def room(tmp_path, source, capsys):
    return tiny.Class(tmp_path / "class", source, capsys)
