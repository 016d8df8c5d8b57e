import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from growlib.writing import replacing

KILLED = """
import os, sys
from growlib.writing import replacing
os.fsync = lambda _: os._exit(9)
with replacing(sys.argv[1]) as file:
    file.write(b"new")
    if sys.argv[2] == "early":
        os._exit(9)
"""


def write(path, contents):
    with replacing(path) as file:
        file.write(contents)


@pytest.mark.parametrize(("when", "drafts"), [("early", 0), ("late", 1)])
def test_a_killed_save_keeps_the_old_file_and_leaves_nothing_for_long(tmp_path, when, drafts):
    write(path := tmp_path / "model [1].npz", b"old")
    assert subprocess.run([sys.executable, "-c", KILLED, path, when]).returncode == 9
    assert path.read_bytes() == b"old"
    assert len(list(tmp_path.iterdir())) == 1 + drafts
    (neighbour := tmp_path / "model [1].npz.mine.part").touch()
    write(path, b"newer")
    assert set(tmp_path.iterdir()) == {path, neighbour}


def test_saves_at_the_same_time_all_succeed_and_never_mix(tmp_path):
    path, versions = tmp_path / ("long" * 60), [bytes([i]) * 10_000 for i in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [path] * 40, versions))
    assert path.read_bytes() in versions
    assert list(tmp_path.iterdir()) == [path]
