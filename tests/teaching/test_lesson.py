"""The lesson page, in a real browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import CASES, ROOT

from pyid3.teach.listings import contrasts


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


def test_every_step_fits_across_a_projector(page, lesson):
    page.goto(lesson("commute", "--algorithm", "dix"))
    for _ in range(page.locator("section").count()):
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        expect(page.locator("section:visible h2")).to_be_in_viewport()
        page.keyboard.press("PageDown")
    expect(page.locator("#next")).to_be_disabled()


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
