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
        table = heading.locator("xpath=ancestor::table")
        cells = table.locator(f"tbody td:nth-child({heading.evaluate('h => h.cellIndex') + 1})")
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


@pytest.mark.parametrize("cpu", [None, "A CPU with a long name (family 25, model 17)"])
def test_figures_say_their_basis_and_dots_their_rank_and_all_fits(opened, cpu):
    answer = explore(Question(17, ("portable",), top=6))
    rows = [*answer["candidates"], *answer["others"]]
    if cpu:
        answer |= {"cpu": cpu, "compiler": {"version": "clang"}}
        for i, row in enumerate(rows):
            row |= {"ns": 5 + i, "noise": 0.015, "kernel_ns": {"mul": 5, "sqr": i, "sqrt": 9}}
    tab = opened([answer])
    assert (cpu or "Modelled, not measured") in tab.locator(".basis").inner_text()
    for text in tab.locator("th, caption, svg text, svg title").all_text_contents():
        assert "cycles" not in text or "modelled cycles" in text.lower()
    for holder in tab.locator("table, figure").filter(has_text="measured ns").all():
        assert cpu in holder.locator("caption, figcaption").inner_text()

    ranks = tab.locator("tbody").first.locator("td:first-child").all_inner_texts()
    for plot in tab.locator("figure").all():
        labels = ", ".join(plot.locator(".label").all_text_contents()).split(", ")
        spans = (label.split("–") for label in labels)
        names = (range(int(s[0]), int(s[1]) + 1) if s[1:] else s for s in spans)
        assert sorted(str(name) for span in names for name in span) == sorted(ranks)

    for width in (1280, 400):
        tab.set_viewport_size({"width": width, "height": 800})
        overflows = "all => all.filter(e => e.scrollWidth > e.clientWidth).length"
        assert not tab.locator("html, .scroll").evaluate_all(overflows)


def test_a_sweep(opened):
    tab = opened([explore(Question(m, ("portable",), friendly=True, top=2)) for m in (7, 8, 9)])
    assert tab.locator("tbody").first.locator("tr").count() == 2
    assert not tab.locator("#m9").is_visible()
    tab.get_by_role("link", name="9").click()
    assert tab.locator("#m9").is_visible()
