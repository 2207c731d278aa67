"""The HTML report, in a real browser."""

from shutil import which

import pytest

from fieldsmith.generator.explore.survey import Question
from fieldsmith.harness.explore.page import page
from fieldsmith.harness.explore.sweep import explore

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def opened(tmp_path):
    if not (chromium := which("chromium") or which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic"]
        ).new_page()
        errors, requests, path = [], [], tmp_path / "report.html"
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("request", lambda request: requests.append(request.url))

        def show(answers):
            path.write_text(page(answers), encoding="utf-8")
            tab.goto(path.as_uri())
            return tab

        yield show
        assert not errors and requests == [path.as_uri()]


def test_one_degree(opened):
    answer = explore(Question(17, ("portable",), top=0)) | {"explanation": MARKUP}
    tab, rows = opened([answer]), answer["candidates"]
    assert tab.locator(".verdict").inner_text() == MARKUP

    def column(heading):
        cells = tab.locator(f"tbody td:nth-child({heading.evaluate('h => h.cellIndex') + 1})")
        return [float(text) if text else None for text in cells.all_inner_texts()]

    gates, cycles = (tab.locator("th[scope=col]", has_text=n).first for n in ("XORs", "cycles"))
    expected = [row["square_xors"] for row in rows]
    assert column(gates) == expected
    for descending in (False, True):
        gates.click()
        assert column(gates) == sorted(expected, reverse=descending)
    cycles.click()
    priced = sorted(row["cycles"] for row in rows if "cycles" in row)
    assert column(cycles) == priced + [None] * (len(rows) - len(priced))

    plot = tab.locator("figure", has_text="Gates")
    boxes = plot.locator("circle").evaluate_all("all => all.map(c => c.cx.baseVal.value)")
    assert len(boxes) == len(rows) and min(boxes) >= 0
    assert [x for _, x in sorted(zip(expected[::-1], boxes, strict=True))] == sorted(boxes)


def test_a_sweep(opened):
    tab = opened([explore(Question(m, ("portable",), friendly=True, top=2)) for m in (7, 8, 9)])
    assert tab.locator("tbody").first.locator("tr").count() == 2
    assert not tab.locator("#m9").is_visible()
    tab.get_by_role("link", name="9").click()
    assert tab.locator("#m9").is_visible()
