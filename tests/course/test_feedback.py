"""A marker's comment, as the student sees it."""

import pytest
from bs4 import BeautifulSoup

from growcourse.feedback import page


def shown(comment):
    html = page("Title", "Total.", [], [["task", "1 of 2", "Marked.", comment]])
    return BeautifulSoup(html, "html.parser").find_all("td")[-1]


@pytest.mark.parametrize("form", ["${}$", "$${}$$", r"\({}\)", r"\[{}\]", "$ {} $"])
def test_mathematics_is_typeset(form):
    cell = shown("Use " + form.format(r"\tanh x < \pi") + " here.")
    assert cell.math.text == "tanhx<π"
    assert cell.text == "Use tanhx<π here."


@pytest.mark.parametrize(
    "comment", ["$5 or $10", "a*b*c < <b>d</b> &amp;", "`$x$`", "$x^$", r"$\left($", "<script>"]
)
def test_the_rest_stays_as_it_was_typed(comment):
    cell = shown(comment)
    assert (cell.text, cell.find_all()) == (comment, [])


def test_mathematics_brings_no_html():
    cell = shown(r"$\text{<b>bold</b>} \href{page.html}{x}$")
    assert "<b>bold</b>" in cell.math.text
    assert not cell.select("b, [href]")
