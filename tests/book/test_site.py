"""The site can be searched, read with assistive technology, and fetched on a slow line."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from test_pages import PAGES

pytestmark = pytest.mark.browser

MEGABYTE = 1_000_000
# The theme and MathJax are the same on every page, and so are fetched once.
SHARED = ("/_static/styles/", "/_static/scripts/", "/_static/vendor/", "/_static/mathjax/")

COLOUR_RULES = ["color-contrast", "link-in-text-block"]
# A formula is hundreds of elements, which are slow to check and are MathJax's, not ours.
UNFOLD = """() => {
    document.head.insertAdjacentHTML('beforeend', '<style>* {transition: none !important}</style>');
    document.querySelectorAll('article details').forEach(box => box.open = true);
    document.querySelectorAll('.toggle-hidden .toggle-button').forEach(button => button.click());
    document.querySelectorAll('mjx-container').forEach(formula => formula.replaceChildren());
}"""
# Measuring every token of the code would take minutes.
KEEP_ONE_TOKEN_OF_EACH_COLOUR = """() => {
    const seen = new Set();
    for (const token of document.querySelectorAll('article pre span')) {
        const kind = token.className + token.closest('.highlight')?.parentElement.className;
        if (seen.has(kind)) token.remove();
        else if (/\\w/.test(token.textContent)) seen.add(kind);
    }
}"""


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("Voronoi", "02-voronoi-regions.html"),
        ("Hoeffding inequality", "06-uniform-convergence.html"),
        ("train_many", "api.html#growlib.train_many"),
    ],
)
def test_search_leads_to_the_page(visit, query, wanted):
    page, _ = visit("book/appendices/bibliography.html")
    page.locator(".search-button__button:visible").first.click()
    box = page.locator("input[type=search]:visible")
    box.fill(query)
    box.press("Enter")
    page.locator(f"#search-results a[href*='{wanted}']").first.click()
    page.wait_for_url(f"**/{wanted}*")
    assert query.split()[0] in page.locator("article").first.text_content()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_light_and_accessible(visit, name):
    """One visit serves both checks, since typesetting a page takes longer than either."""
    page, _ = visit(name)
    sizes = page.evaluate(
        """performance.getEntries().filter(entry => 'decodedBodySize' in entry)
            .map(entry => [entry.name, entry.decodedBodySize])"""
    )
    ours = {url: size for url, size in sizes if not urlsplit(url).path.startswith(SHARED)}
    assert ours[page.url] > 0
    assert sum(ours.values()) <= 5 * MEGABYTE, ours

    page.evaluate(UNFOLD)
    found = serious_violations(page, rules={rule: {"enabled": False} for rule in COLOUR_RULES})
    page.evaluate(KEEP_ONE_TOKEN_OF_EACH_COLOUR)
    for theme in ["light", "dark"]:
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        found += serious_violations(page, runOnly=COLOUR_RULES)
    assert not found, "\n".join(found)


def serious_violations(page, **options):
    results = Axe().run(page, "article.bd-article", {"resultTypes": ["violations"], **options})
    return [
        f"{violation['id']}: {node['html'][:120]} {' '.join(node['failureSummary'].split())}"
        for violation in results.response["violations"]
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("name", ["train", "Network", "greedy.approximate", "plot.cells"])
def test_the_reference_links_to_the_source(visit, name):
    page, _ = visit("book/appendices/api.html")
    page.locator(f"[id='growlib.{name}'] .viewcode-link").click()
    page.wait_for_url("**/_modules/**")
    assert f" {name.split('.')[-1]}" in page.locator(".viewcode-block:target").text_content()
