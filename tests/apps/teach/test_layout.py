"""On every step of a lesson, at every size, the text can be read and the controls reached."""

import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from pages import AS_ON_PAPER, FAULTS, SIZES, serious_faults, text_faults
from support import CASES, TESTS

from pyid3.apps.cli import main

TABLES = {
    "golf": "golf",
    "iris": TESTS / "learn/j48" / "iris.arff",
    "six_columns": CASES / "lesson_six_columns.csv",
    "wide": CASES / "lesson_wide.csv",
    "long_names": CASES / "lesson_long_names.csv",
}

# Tables of awkward shapes, as functions that give the cells of a row.
AWKWARD = {
    "deep": (40, lambda n: [n, "ab"[n % 2]]),
    "many_classes": (80, lambda n: [n % 40 // 20, n % 2, f"class_{n % 40}"]),
    "many_columns": (16, lambda n: [*((n * k) % 7 for k in range(30)), n % 2, "ab"[n % 2]]),
    "long_values": (16, lambda n: [f"2024-01-{n + 10} 10:30:15", 1e9 + n * 7.25, "ab"[n > 6]]),
}
QUICK = ["golf"]

ON_EVERY_STEP = f"({(TESTS / 'apps/teach' / 'step_faults.js').read_text()})({FAULTS})"


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(name, marks=[] if name in QUICK else pytest.mark.thorough) for name in TABLES
    ],
)
def address(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("lesson") / "lesson.html"
    arguments = [str(TABLES.get(request.param))]
    if request.param in AWKWARD:
        count, cells = AWKWARD[request.param]
        rows = [[f"c{k}" for k, _ in enumerate(cells(0))], *map(cells, range(count))]
        (table := path.with_name("t.csv")).write_text(
            "".join(",".join(map(str, row)) + "\n" for row in rows)
        )
        arguments = [str(table), "--algorithm", "id3"]
    result = CliRunner().invoke(main, ["lesson", *arguments, "-o", str(path)])
    assert result.exit_code == 0, result.output
    return path.as_uri()


def test_every_step_at_every_size(any_page, address):
    check_every_step(any_page, address)


@pytest.mark.thorough
@pytest.mark.parametrize("address", AWKWARD, indirect=True)
def test_tables_of_awkward_shapes(page, address):
    check_every_step(page, address)


def check_every_step(any_page, address):
    faults = {}
    for name, (width, height) in SIZES.items():
        any_page.set_viewport_size({"width": width, "height": height})
        any_page.goto("about:blank")
        any_page.goto(address)
        if name == "paper":
            any_page.evaluate(AS_ON_PAPER)
            faults[name] = text_faults(any_page)[:5]
        else:
            faults[name] = any_page.evaluate(ON_EVERY_STEP)[:5]
    assert faults == {name: [] for name in SIZES}


def test_the_check_can_fail(page):
    page.set_content(
        """<p style="font-size: 9px">tiny</p><p>under<span style="margin-left: -2em">over</span></p>
        <p style="width: 3em; overflow: hidden">unbreakable_and_hidden</p>"""
    )
    faults = text_faults(page)
    assert faults == ["9px: tiny", "cut off: unbreakable_and_hidden", "overlap: under | over"]


@pytest.mark.thorough
@pytest.mark.parametrize("address", ["golf", "long_names"], indirect=True)
def test_it_is_accessible(page, address):
    for step in "table", "node-2", "pruning-1", "code-3":
        page.goto(f"{address}#{step}")
        page.evaluate("document.querySelectorAll('section[hidden]').forEach((s) => s.remove())")
        assert serious_faults(page) == []
        page.goto("about:blank")


@pytest.mark.thorough
@pytest.mark.parametrize("address", ["six_columns"], indirect=True)
def test_printed_pages_repeat_a_header_and_strand_no_heading(page, address):
    page.goto(address)
    headings = {
        " ".join(each.lower().split()) for each in page.locator("h2, h3").all_text_contents()
    }
    pdf = page.pdf(prefer_css_page_size=True)
    text = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True).stdout
    sheets = [each.strip().splitlines() for each in text.decode().split("\f") if each.strip()]
    assert "first_year_outcome" in "".join(sheets[1][:2])
    assert [each[-1] for each in sheets if " ".join(each[-1].lower().split()) in headings] == []


@pytest.mark.parametrize("address", ["iris"], indirect=True)
def test_paging_shows_every_row_before_the_next_step(any_page, address):
    any_page.goto(address)
    in_view = """() => [...document.querySelectorAll("#table:not([hidden]) tbody td:first-child")]
      .filter((cell) => { const { x, y, height } = cell.getBoundingClientRect();
                          return document.elementFromPoint(x + 5, y + height / 2) === cell; })
      .map((cell) => Number(cell.textContent))"""
    any_page.keyboard.press("ArrowDown")
    assert any_page.evaluate("document.querySelector('.rows').scrollTop") > 0
    seen = {1, 2}
    while rows := any_page.evaluate(in_view):
        seen |= {*rows}
        any_page.keyboard.press(" " if len(seen) < 70 else "PageDown")
    assert seen == set(range(1, 151))


@pytest.mark.parametrize("address", ["golf"], indirect=True)
def test_a_gain_stands_by_its_threshold_and_pascal_beside_prolog(any_page, address):
    def edges(selector):
        script = "all => all.map(each => each.getBoundingClientRect().toJSON())"
        return any_page.eval_on_selector_all(selector, script)

    any_page.goto(f"{address}#node-2")
    any_page.evaluate("document.querySelectorAll('details').forEach(d => { d.open = true })")
    own, gain, following = edges("#node-2 .all span")[:3]
    assert 3 * (gain["left"] - own["right"]) < following["left"] - gain["right"]
    any_page.set_viewport_size(dict(zip(("width", "height"), SIZES["paper"], strict=True)))
    any_page.evaluate(AS_ON_PAPER)
    pascal, prolog = edges("#code-1 pre")
    assert (pascal["top"], pascal["right"] < prolog["left"]) == (prolog["top"], True)


def test_both_columns_of_a_winning_pair_are_highlighted(run, write, page):
    rows = "".join(f"{a},{b},{a % 2},{'xy'[a < b]}\n" for a in range(5) for b in range(5))
    run("lesson", write("t.csv", "a,b,c,y\n" + rows), "--algorithm", "dix", "-o", "l.html")
    page.goto(Path("l.html").absolute().as_uri())
    assert page.locator("#node-1 .tested").all_text_contents() == ["a", "b"]
