"""The lesson page, in a real browser."""

import re
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import CASES, ROOT

from pyid3.apps.teach.comparison import contrasts


@pytest.fixture
def lesson(run):
    def lesson(*arguments):
        run("lesson", *arguments, "-o", "lesson.html")
        return Path("lesson.html").absolute().as_uri()

    return lesson


def test_stepping_grows_the_tree(page, lesson):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := lesson("golf", "--algorithm", "id3"))
    shown = page.locator("section:visible")
    expect(shown.locator("h2")).to_have_text("The table")
    page.keyboard.press("ArrowRight")
    expect(shown.locator(".box b")).to_have_text(["outlook", "?", "?", "?"])
    expect(shown.locator(".bars .winner")).to_contain_text("0.247")
    temperature = shown.locator("figure", has_text="temperature")
    expect(temperature.locator("circle:not(.ring)")).to_have_count(11)
    expect(temperature.locator("circle.boundary")).to_have_count(8)
    page.click("#next")
    expect(shown.locator(".box b")).to_have_text(["outlook", "humidity", "?", "?", "?", "?"])
    expect(shown.locator(".rows td:first-child")).to_have_text(["1", "2", "8", "9", "11"])
    page.keyboard.press("ArrowLeft")
    assert requests == [address]
    page.reload()
    expect(shown.locator("h2")).to_have_text("Node 1 at the root")


def test_page_down_shows_all_of_a_step_before_it_turns_the_page(any_page, lesson):
    any_page.set_viewport_size({"width": 1280, "height": 400})
    any_page.goto(lesson("golf") + "#node-1")
    height, whole = any_page.eval_on_selector(
        "main", "main => [main.clientHeight, main.scrollHeight]"
    )
    tops = []
    while any_page.is_visible("#node-1"):
        tops.append(any_page.eval_on_selector("main", "main => main.scrollTop"))
        any_page.keyboard.press("PageDown")
    assert len(tops) > 2
    assert all(below - above <= height for above, below in pairwise([*tops, whole - 1]))
    expect(any_page.locator("#node-2")).to_be_visible()


def test_arrows_stay_with_the_menu_and_with_a_box_that_scrolls(any_page, lesson):
    any_page.goto(lesson(CASES / "lesson_long_names.csv") + "#node-1")
    any_page.focus("#node-1 .rows")
    left = any_page.evaluate("document.activeElement.scrollLeft")
    any_page.keyboard.press("ArrowRight")
    any_page.wait_for_function(f"document.activeElement.scrollLeft > {left}")
    expect(any_page.locator("#node-1 .rows")).to_be_focused()
    any_page.focus("#menu")
    for _ in range(2):
        any_page.keyboard.press("ArrowDown")
    expect(any_page.locator("#menu")).to_be_focused()
    expect(any_page.locator("#node-3")).to_be_visible()


def test_a_wrapped_line_of_code_keeps_its_indentation(page, lesson):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(lesson("golf") + "#code-7")
    starts = page.eval_on_selector_all("#code-7 .line", STARTS_OF_PIECES)
    wrapped = [each for each in starts if len(each) > 1]
    assert wrapped
    assert all(min(later) > first for first, *later in wrapped)


# For each line of code, where the text starts on each line of the screen that it takes.
STARTS_OF_PIECES = """lines => lines.map((line) => {
  const starts = new Map(), range = new Range();
  const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const { index } of walker.currentNode.data.matchAll(/\\S/g)) {
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + 1);
      const { top, left } = range.getBoundingClientRect();
      if (!starts.has(Math.round(top))) starts.set(Math.round(top), left);
    }
  }
  return [...starts.values()];
})"""


def test_pruning_is_shown(page, lesson):
    page.goto(lesson("lays_eggs", "--algorithm", "id3", "--prune", "pessimistic") + "#pruning-1")
    expect(page.locator("section:visible .verdict")).to_contain_text("Prune the test on feathers")


def test_it_reads_without_scripts_and_in_print(chromium, page, lesson):
    address = lesson("golf")
    page.goto(address)
    page.emulate_media(media="print")
    with chromium.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto(address)
        for each in page, plain:
            assert each.locator("section:visible").count() == each.locator("section").count()
            expect(each.locator("nav")).to_be_hidden()
        assert {"0.940", "0.247", "0.156", "0.048"} <= set(plain.inner_text("main").split())


def test_markup_in_names_stays_text(page, lesson):
    page.goto(lesson(CASES / "picture_escaping.csv") + "#result")
    expect(page.locator("#result .box b")).to_have_text(['R&D <"x">', "a&b", "<c>"])
    assert page.locator("c").count() == 0


def test_the_code_comes_from_the_source_files():
    pairs = contrasts()
    for listing in (each for pair in pairs for each in (pair.pascal, pair.prolog)):
        source = (ROOT / listing.file).read_text()
        assert all(piece in source for piece in listing.code.split("\n\n"))
    assert {pair.prolog.file for pair in pairs} == {"prolog/classroom/id3.pl"}
    pascal = "\n".join(pair.pascal.code for pair in pairs)
    assert set(re.findall(r"^(?:function|procedure) (\w+)", pascal, re.MULTILINE)) >= {
        *("classify", "buildtree", "choose_criteria", "choose_single", "choose_pair"),
        *("split_examples", "entropy"),
    }
