"""What was released keeps working: the names that its user docs show, and its pickles.

`tools/released_names.py` makes `released/names.txt` from a release's docs. Never rewrite a pickle.
"""

import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import growlib as gl
from growlib import tasks
from growlib._old_pickles import MOVED
from tools.released_names import find, shown_names

RELEASED = Path(__file__).parent / "released"
NAMES = (RELEASED / "names.txt").read_text("utf-8").splitlines()
# For each kind of object: its pickle, and what it predicted on `tasks.grid(3)`, if it predicts.
PICKLES = {
    (release, kind): stored
    for release in ["0.1.0", "c32e827"]
    for kind, stored in pickle.loads((RELEASED / f"{release}.pickle").read_bytes()).items()
}

pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def assert_takes(function, released):
    """The shortest and the longest call that the released signature allowed both still bind."""
    arguments = [argument for argument in released.split(", ") if argument]
    names = [argument.rstrip("=") for argument in arguments if argument != "*"]
    by_position = arguments.index("*") if "*" in arguments else len(arguments)
    signature = inspect.signature(function)
    signature.bind(**{name: None for name in names if name in arguments})
    bound = signature.bind(*names[:by_position], **{name: name for name in names[by_position:]})
    assert bound.arguments == {name: name for name in names}


@pytest.mark.parametrize("entry", NAMES, ids=lambda entry: entry.partition("(")[0])
def test_every_released_name_is_where_it_was(entry):
    name, called, arguments = entry.removesuffix(")").partition("(")
    if name.startswith("growlib.sentences"):
        pytest.importorskip("tokenizers")  # the library's own tests run without the chapters extra
    assert find(name) is not None
    if called:
        assert_takes(find(name), arguments)


def test_the_list_is_made_from_what_the_docs_show(tmp_path):
    (tmp_path / "book/appendices").mkdir(parents=True)
    (tmp_path / "book/appendices/api.md").write_text("- module `growlib.starts` <!-- :members: -->")
    (tmp_path / "README.md").write_text("from growlib import tasks\ntasks.grid(3), gl.misspelt")
    assert shown_names(tmp_path) == [
        "growlib",
        "growlib.starts",
        "growlib.starts.gradmax(network, X, y, units=, *, loss=, scale=)",
        "growlib.starts.tiny(network, X, y, units=, *, loss=, amplitude=)",
        "growlib.tasks",
        "growlib.tasks.grid(points=, limit=)",
    ]


@pytest.mark.parametrize("old", MOVED)
def test_each_old_path_opens_a_stored_pickle_in_a_new_process(old):
    stored = min((stored for stored, _ in PICKLES.values() if old.encode() in stored), key=len)
    program = "import pickle, sys; pickle.load(sys.stdin.buffer)"
    subprocess.run([sys.executable, "-c", program], input=stored, check=True)


@pytest.mark.parametrize("kind", PICKLES, ids="-".join)
def test_released_pickles_open_whole(kind):
    stored, predicted = PICKLES[kind]
    thing = pickle.loads(stored)
    assert type(pickle.loads(pickle.dumps(thing))) is type(thing)
    assert repr(thing)
    if predicted is not None:
        predict = getattr(thing, "predict", getattr(thing, "network", thing))
        np.testing.assert_allclose(*(as_numbers(p) for p in (predict(tasks.grid(3)), predicted)))


def as_numbers(predicted):
    predicted = np.asarray(predicted)
    return predicted if predicted.dtype.kind == "f" else predicted == "out"


def test_what_was_pickled_can_be_used_again():
    old = {kind: pickle.loads(stored) for (v, kind), (stored, _) in PICKLES.items() if v == "0.1.0"}
    trial = old["study"].trials[0]
    again = gl.run_study({"a": old["method"]}, lambda _: trial, old["score"], 6, progress=False)
    assert again.summary("a") == old["study"].summary("a") == old["summary"]
    assert old["approximation"].errors_on(*trial[:2]) == pytest.approx(old["approximation"].errors)
    assert gl.train(old["network"], *trial[:2], max_iter=2).n_iter == 2
    assert str(old["value"]) == "2441.21 (2,442 examples suffice)"


def test_a_released_pickle_still_knows_its_sample():
    network = pickle.loads((RELEASED / "remembering.pickle").read_bytes())
    with pytest.warns(UserWarning, match="made by adapt from these 25 rows"):
        assert gl.certificates.held_out(network, tasks.grid(5), np.ones(25)).risk == 1
