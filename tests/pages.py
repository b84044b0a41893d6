"""What makes a page readable, measured in a real browser."""

from axe_playwright_python.sync_playwright import Axe
from support import TESTS

A4_WITHIN_MARGINS = 688, 1017
SIZES = {"phone": (390, 844), "projector": (1280, 720), "paper": A4_WITHIN_MARGINS}
FAULTS = (TESTS / "text_faults.js").read_text()


def text_faults(page):
    return page.evaluate(f"({FAULTS})(document.body)")


def serious_faults(page):
    """Those that axe-core finds in what is showing."""
    found = Axe().run(page).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"][:200], each["nodes"][0]["failureSummary"][:300])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


# Firefox cannot be told to lay a page out for print, so the style sheet is told instead.
AS_ON_PAPER = """() => {
  dispatchEvent(new Event("beforeprint"));
  for (const { media } of document.styleSheets[0].cssRules) {
    if (media?.length) media.mediaText = media.mediaText.includes("print") ? "all" : "not all";
  }
}"""


def settled_faults(page):
    """A cue is put up a frame after its box has changed."""
    page.evaluate("async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }")
    return text_faults(page)
