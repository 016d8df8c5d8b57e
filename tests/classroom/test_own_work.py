import pytest

import growlib as gl
from growlib import tasks
from growlib.classroom.assignments import NotOwnWorkError, own_work


@pytest.mark.parametrize(
    ("answer", "package"),
    [
        (lambda: tasks.grid(2), "growlib.tasks"),
        (lambda: tasks.parity(2), "growlib.tasks"),
        (lambda: gl.network.builders.mlp([2, 1], rng=0), "growlib.network"),
    ],
)
def test_the_whole_of_a_package_is_forbidden_and_no_other(answer, package):
    with pytest.raises(NotOwnWorkError, match=package):
        own_work(answer, package)()
    own_work(answer, "growlib.task")()
