"""The playground, as it is built, in real browsers against a server on loopback."""

import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pages import SIZES, serious_faults, settled_faults
from support import ROOT, swipl
from test_docs import BLOCK, MORE, check, queries_and_answers

pytestmark = pytest.mark.thorough
in_chromium = pytest.mark.parametrize("any_page", ["chromium"], indirect=True)

# Sets how long the page waits for Prolog to heed Stop, which is its only long timer.
PATIENCE = """(patience) => {
  window.usual ??= setTimeout.bind(window);
  window.setTimeout = (act, delay) => usual(act, delay > 1000 ? patience : delay);
}"""


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, ROOT / "docs/playground/build.py", site / "class"], check=True)
    assert "BSD" in (site / "class/swipl/LICENSE.txt").read_text()
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/class/"
        server.shutdown()


class Visitor:
    """Each step waits until Prolog has answered it."""

    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]", timeout=90_000)

    def text(self, selector):
        return self.page.text_content(selector)

    def click(self, selector):
        self.page.click(selector)
        self.wait()

    def choose(self, selector, value):
        self.page.select_option(selector, value)
        self.wait()

    def learn(self, preset="auto"):
        self.page.select_option("#preset", preset)
        self.click("button:text-is('Learn')")
        return self.text("#printed") if self.page.is_visible("#result") else None

    def paste(self, text):
        self.choose("#table", "")
        self.page.fill("#csv", text)

    def start(self, query):
        self.page.fill("#query", query)
        self.page.press("#query", "Enter")

    def ask(self, query, more=0):
        self.start(query)
        self.wait()
        for _ in range(more):
            self.page.press("#query", ";")
            self.wait()
        return self.answer()

    def answer(self):
        return "".join(self.page.locator("#log pre:last-child span").all_text_contents()).strip()

    def load(self, program):
        self.page.click("summary:has-text('of your own')")
        self.page.fill("#program", program)
        self.click("#consult")


@pytest.fixture
def user(any_page, address):
    requested = []
    any_page.context.on("request", lambda request: requested.append(request.url))
    any_page.goto(address)
    (user := Visitor(any_page)).wait()
    yield user
    assert requested
    assert [url for url in requested if not url.startswith((address, "data:"))] == []


def printed(result):
    """The model, without the line on its size and errors that the command adds."""
    return result.stdout.rpartition("\n\n")[0].strip()


def test_each_bundled_table_gives_the_commands_tree_under_every_preset(user, run):
    offered = "options => options.map(({ value }) => value).filter(Boolean)"
    tables = user.page.eval_on_selector_all("#table option", offered)
    presets = user.page.eval_on_selector_all("#preset option", offered)
    assert set(tables) == {each.stem for each in (ROOT / "prolog/pyid3/tables").iterdir()}
    every = "use_module(library(pyid3)), forall(pyid3:preset(Name, _), writeln(Name))"
    assert set(presets) == set(swipl(every).split())
    for table in tables:
        user.choose("#table", table)
        related = ["--table", "train", "--related"] * (table == "trains")
        for preset in presets:
            expected = printed(run("learn", table, "--algorithm", preset, *related))
            assert user.learn(preset).strip() == expected, (table, preset)
            assert user.text("#why").startswith("The class is"), (table, preset)


def test_the_prolog_tutorial(user):
    (_, _, facts), *blocks = BLOCK.findall((ROOT / "docs/tutorials/prolog.md").read_text("utf-8"))
    user.load(facts)
    pairs = queries_and_answers("".join(block for _, _, block in blocks))
    assert len(pairs) > 5
    for query, expected in pairs:
        check(query, expected, user.ask(query, expected.count(MORE)))


def test_the_prompt(user):
    page = user.page
    for number in range(page.locator("#queries button").count()):
        user.click(f"#queries li:nth-child({number + 1}) button")
        assert user.answer()
        assert not page.locator("#log pre:last-child .stderr").count(), user.answer()
    assert user.answer() == "Best = (5, 5),\nValue = 25."
    assert all(name in user.text("#queries") for name in ("decide(", "verify(", "findbest("))

    assert user.ask("classify([outlook=sunny, humidity=H], no).").startswith("such_that(H>75)")
    assert user.ask("member(X, [a, b, c]).") == "X = a"
    user.click("#more")
    user.click("#enough")
    assert re.sub(r"\s", "", user.answer()) == "X=a;X=b."
    page.press("#query", "ArrowUp")
    page.press("#query", "ArrowUp")
    assert page.input_value("#query").startswith("classify(")

    assert user.ask("ask.") == "outlook (sunny, overcast, rain)?"
    assert "The class is yes" in user.ask("overcast")
    assert user.ask("why([outluk=rain]).") == "ERROR: no column outluk; did you mean outlook?"
    assert "findbest(" in user.ask("listing(findbest/5).")
    assert "close this tab" in user.ask("halt.")
    assert "Unknown procedure: shwo/0" in user.ask("shwo.")
    assert user.ask("X = [].  Y = 2 % no full stop").split() == ["X", "=", "[].", "Y", "=", "2."]
    assert user.ask("numlist(1, 9000, _L).  length($_L, N).").endswith("N = 9000.")
    assert user.ask("save('golf.pl').").endswith("Download golf.pl")
    if page.context.browser.browser_type.name == "chromium":  # Firefox's driver tells of no blob
        with page.expect_download() as download:
            page.click("#log a")
        assert "pyid3_model(3)." in download.value.path().read_text()
    user.ask("learn([max_depth(1), algorithm(id3)]).")
    assert page.locator("#tree .box").count() == 4


def test_stop(user):
    page = user.page
    user.load("mine(1).\ndeep(N) :- deep(s(N)), mine(N).")
    user.ask("assertz(fact(1)).")
    page.evaluate(PATIENCE, 60_000)  # so that a slow machine does not restart Prolog
    for query in "repeat, fail.", "repeat, writeln(again), fail.", "repeat, catch(fail, _, true).":
        user.start(query)
        page.wait_for_timeout(300)
        user.click("#stop")
        assert user.answer().endswith("Stopped.")
        assert len(user.answer()) < 101_000
    assert user.ask("fact(X).") == "X = 1."

    page.evaluate(PATIENCE, 0)
    user.choose("#table", "sunburn")
    tree = user.learn("id3")
    user.ask("learn([max_depth(0)]).")
    user.start("with_output_to(string(_), (repeat, fail)).")  # which no heartbeat interrupts
    page.keyboard.press("Escape")
    user.wait()
    assert "started afresh" in user.answer()
    assert user.text("#printed") == tree
    assert user.ask("mine(1), show.") == f"{tree}true."
    assert "Stack limit" in user.ask("deep(0).")
    assert user.ask("X = 1.") == "X = 1."


@in_chromium
def test_a_program_that_hangs_when_it_is_loaded_again_can_be_stopped_too(user):
    user.ask("assertz(ready).")
    user.load(":- dynamic ready/0.  :- ready -> true ; repeat, fail.")
    user.page.evaluate(PATIENCE, 0)
    user.start("with_output_to(string(_), (repeat, fail)).")
    user.page.click("#stop")
    user.page.locator("#log", has_text="afresh").wait_for()
    user.click("#stop")
    assert user.learn().startswith("outlook = sunny")


@pytest.mark.parametrize("name", ["sources.json", "swipl-web.data"])
def test_a_file_that_the_server_lacks(name, page, address):
    page.context.route(f"**/{name}", lambda route: route.fulfill(status=404))
    page.goto(address)
    page.locator("#notes", has_text="Is the whole folder on the server?").wait_for()


def test_an_example_shows_its_path_and_class(user):
    def path():
        return user.page.locator(".taken > .box").all_text_contents()

    assert path() == ["outlook", "humidity", "no (3.0)"]
    both = ["yes (2.0)", "no (3.0)"]
    for value, leaf in ("75", ["yes (2.0)"]), ("75.5", ["no (3.0)"]), ("", both):
        user.page.get_by_role("textbox", name="humidity").fill(value)
        user.wait()
        assert path() == ["outlook", "humidity", *leaf]
    user.choose("#row", "6")
    assert path() == ["outlook", "windy", "no (2.0)"]
    assert user.text("#why").startswith("The class is no")
    user.page.get_by_role("textbox", name="humidity").fill("damp")
    user.wait()
    assert (path(), user.text("#why")) == ([], "")
    assert "damp is no value of humidity" in user.text("#example-notes")


def test_a_table_of_ones_own(user, run, write):
    def open_file(name, content):
        user.page.set_input_files("#file", write(name, content))
        user.page.locator("#notes", has_text=name).wait_for()
        user.wait()

    for name in "credit", "houses":
        path = ROOT / f"docs/examples/{name}.csv"
        text, expected = path.read_text(), printed(run("learn", path))
        user.paste(text.replace(",", "\t"))
        assert user.learn().strip() == expected
    open_file("Häuser.csv", text.replace(",", ";").replace(".", ",").encode("utf-16"))
    assert user.learn().strip() == expected
    assert user.text("#learned") == "of Häuser.csv, by auto"
    user.choose("#target", first := text.split(",")[0])
    user.page.fill("#options", "max_leaves(3)")
    assert user.learn().strip() == printed(run("learn", path, "--target", first, "--max-leaves", 3))

    open_file("large.csv", "a,b\n" * 250_001)
    assert user.text("#notes").startswith("large.csv is larger than 1 MB")
    open_file("latin.csv", "a,y\ncafé,k\n".encode("latin-1"))
    assert user.text("#notes").startswith("latin.csv is not text in UTF-8")
    user.learn()
    assert user.text("#notes").startswith("latin.csv")
    open_file("ragged.csv", "a,y\n1,k\n2,m,3\n")
    assert user.learn() is None
    assert user.text("#notes").startswith("ragged.csv:3: this row has 3 values, but there are 2")
    user.page.reload()
    user.wait()
    assert user.page.input_value("#csv") == "a,y\n1,k\n2,m,3\n"


@in_chromium
def test_text_stays_text(user, run, write):
    odd = ["<img src=x onerror=alert(1)>", "'), halt, a('", "~w \\ $X", "cafe\u0301 日本"]
    rows = "".join(f'"{value}","{odd[n - 1]}"\n' * 2 for n, value in enumerate(odd))
    user.paste(text := f"<b>x</b>,</textarea>\n{rows}")
    assert user.learn("id3").strip() == printed(
        run("learn", write("t.csv", text), "--algorithm", "id3")
    )
    for row in 1, 3, 5:
        user.choose("#row", str(row))
        assert odd[row // 2 - 1][-2:] in user.text("#why").splitlines()[0]
    user.click("#queries button:has-text('why(')")
    assert user.answer().startswith("The class is")
    assert user.page.locator("main img, #result b, #notes b").count() == 0


def test_the_classroom_program_runs_as_it_is_edited(user):
    page, program = user.page, (ROOT / "prolog/classroom/id3.pl").read_text()
    assert page.input_value("#id3") == program
    assert (ROOT / "pascal/learning.pas").read_text().strip() in user.text("#pascal")
    places = set()
    for value in page.eval_on_selector_all("#routine option", "all => all.map(o => o.value)"):
        page.select_option("#routine", value)
        places.add(
            tuple(page.eval_on_selector_all("#id3, #pascal", "b => b.map(e => e.scrollTop)"))
        )
    assert [len(set(each)) for each in zip(*places, strict=True)] == [6, 6]
    user.click("#run")
    assert (
        user.text("#classroom-notes")
        == "From the 14 rows of golf, this is the tree that the preset dix learns."
    )
    assert user.text("#classroom-tree").startswith("outlook = overcast: yes")
    assert user.ask("classroom:sum([1, 2], Sum).") == "Sum = 3."
    user.choose("#table", "sunburn")
    user.click("#run")
    assert user.text("#classroom-tree").startswith("hair = brown")
    page.fill("#id3", edited := program.replace("C, -Bits", "C, Bits"))
    user.click("#run")
    assert "is not the tree" in user.text("#classroom-notes")
    page.reload()
    user.wait()
    assert page.input_value("#id3") == edited
    page.fill("#id3", program.replace("sum([], 0).", "sum([], 0"))
    user.click("#run")
    assert re.search(r"id3.pl:\d+.*Syntax error", user.text("#classroom-notes"))


def test_it_works_by_keyboard_and_reads_on_any_screen(user):
    page = user.page
    page.focus("#table")
    page.keyboard.type("sun")
    user.wait()
    for _ in range(4):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    user.wait()
    assert user.text("#learned") == "of sunburn, by auto"
    user.paste((ROOT / "docs/examples/credit.csv").read_text())
    user.ask("member(X, [1, 2]), nothing(X).")
    user.click("#run")
    for preset in "c45", "scorecard":
        user.learn(preset)
        page.eval_on_selector_all("details", "all => all.forEach(each => { each.open = true })")
        for name in "phone", "projector":
            page.set_viewport_size(dict(zip(("width", "height"), SIZES[name], strict=True)))
            page.evaluate("scrollTo(0, 0)")
            assert settled_faults(page)[:5] == []
    assert serious_faults(page) == []
