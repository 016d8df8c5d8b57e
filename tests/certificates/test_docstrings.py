"""Each public function explains every argument, and its example gives what it shows."""

import doctest
import inspect

import pytest

from growlib import certificates

FUNCTIONS = [n for n in certificates.__all__ if inspect.isfunction(getattr(certificates, n))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_docstring_is_complete_and_its_example_runs(name):
    function = getattr(certificates, name)
    for argument in inspect.signature(function).parameters:
        assert f"\n{argument} : " in inspect.getdoc(function)
    (example,) = doctest.DocTestFinder().find(function)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted
