"""What was released keeps working: import paths, names, arguments and pickles.

`released/names.txt` lists each module and the names in it. "=" marks an argument with a default.
Add to it and to the pickles when the library gains something, but never rewrite what they hold.
"""

import inspect
import pickle
import subprocess
import sys
from functools import reduce
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import growlib as gl
from growlib import tasks
from growlib.classroom.assignments import NotOwnWorkError, own_work

RELEASED = Path(__file__).parent / "released"
NAMES = {
    module: [line.strip() for line in lines]
    for block in (RELEASED / "names.txt").read_text("utf-8").replace("\n  ", "\t").splitlines()
    for module, *lines in [block.split("\t")]
}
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


@pytest.mark.parametrize("path", NAMES)
def test_every_released_name_is_where_it_was(path):
    module = import_module(path)
    assert reduce(getattr, path.split(".")[1:], gl) is module
    for entry in NAMES[path]:
        name, called, arguments = entry.removesuffix(")").partition("(")
        found = attrgetter(name)(module)
        if called:
            assert_takes(found, arguments)


def test_old_paths_are_attributes_even_before_they_are_imported():
    program = """
import growlib as gl
assert gl.fitting.Fit is gl.Fit and gl.results.Study is gl.Study
assert gl.adaptation.graft.Graft is gl.adaptation.changes.Graft
assert gl.pruning.curvature.gauss_newton is gl.curvature.gauss_newton
assert gl.synthesis.candidates.with_ones is gl.scaling.with_ones
"""
    subprocess.run([sys.executable, "-W", "error", "-c", program], check=True)


def test_a_name_that_never_was_is_still_an_error():
    with pytest.raises(ModuleNotFoundError):
        import_module("growlib.fittings")
    for package in [gl, gl.training, gl.greedy]:
        assert not hasattr(package, "fittings")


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


def test_an_assignment_can_still_forbid_a_module_by_its_old_name():
    with pytest.raises(NotOwnWorkError):
        own_work(lambda: gl.mlp([2, 1], rng=0), "growlib.builders")()


def test_an_answer_that_tries_an_optional_import_is_still_its_own_work():
    assert own_work(lambda: find_spec("an_optional_package") is None)()
