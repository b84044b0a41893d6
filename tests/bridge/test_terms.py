"""The term syntax: Lark, the printer and Prolog's reader agree."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD_TEXT, one

from pyid3 import Term, TermSyntaxError, Text, format_term, parse, parse_terms

ATOMS = st.text() | st.sampled_from(
    [*AWKWARD_TEXT, "?", "-", "=", "<", "is", "{}", "|", "end_of_file"]
)
TERMS = st.recursive(
    ATOMS | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda terms: (
        st.lists(terms, max_size=9)
        | st.builds(Term, st.sampled_from(["-", "=", "=<"]), terms, terms)
        | st.builds(
            lambda name, args: Term(name, *args),
            ATOMS.filter(lambda name: name not in ("[|]", ".")),  # Prolog's lists and dicts
            st.lists(terms, min_size=1, max_size=3),
        )
    ),
    max_leaves=12,
)


def by_prolog(text):
    goal = "pyid3_syntax:syntax_options(_Options), term_string(Term, Text, _Options)"
    return one(goal, Text=Text(text))["Term"]


def same(left, right):
    return format_term(left) == format_term(right) and Term("t", left) == Term("t", right)


@given(TERMS)
def test_printing_then_parsing_changes_nothing(term):
    text = format_term(term)
    assert same(parse(text), term)
    assert same(by_prolog(text), term)


PIECES = [*"ab(),[]- ?.'1e\n%_é", "f(", "0", "''", "\\\\", "\\x41\\", "dynamic", "/*", "*/", "1.5"]
PIECES += [*"=<>", "=<", "\\=", "a=", "=:="]


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_whatever_lark_accepts_prolog_reads_alike(text):
    text = f"t([x, {text}\n])."
    try:
        term = parse(text)
    except TermSyntaxError:
        return
    assert same(by_prolog(text), term)


@pytest.mark.parametrize(
    "text",
    [
        "a-1",
        "a - -1",
        "1-2",
        "-1-2",
        "table-3.0",
        "? - a",
        "[?,?]",
        "1e5",
        "007",
        "zulässig",
        "a-(b-c)",
        "[outlook=sunny, humidity = 70, windy = ?, t = -3]",
        "humidity=<75",
        "a-1 \\= b-2",
        "if([age<18], never(approve))",
    ],
)
def test_hand_typed_terms_read_alike(text):
    assert same(parse(text), by_prolog(text))


def test_prolog_reads_a_bare_sign_as_a_value():
    """Pickled estimators hold trees in this form."""
    assert by_prolog("[< - 2.0,= - leaf(=<,1.0)]") == parse("['<'-2.0, '='-leaf('=<', 1.0)]")


@pytest.mark.parametrize(
    ("text", "line", "column", "reason"),
    [
        ("a.\nleaf(yes 1.0).", 2, 10, "expected ',' or ')'"),
        ("leaf(Yes, 1).", 1, 6, "needs quotes: 'Yes'"),
        ('leaf("yes", 1).', 1, 6, "single quotes"),
        ("leaf('yes, 1).", 1, 6, "not closed"),
        ("leaf(yes, 1)\n", 1, 13, "a full stop"),
        ("cts(1e999).", 1, 5, "too large"),
        ("humidity <= 75.", 1, 10, "Prolog needs =< here"),
        ("[t=-3].", 1, 3, "Prolog needs = - here"),
        ("a < b < c.", 1, 7, "expected a full stop"),
        (":- shell(ls).", 1, 1, "expected a term"),
    ],
)
def test_errors_point_at_the_place(text, line, column, reason):
    with pytest.raises(TermSyntaxError) as raised:
        parse_terms(text, "tree.pl")
    message, shown, caret = str(raised.value).splitlines()
    assert message.startswith(f"tree.pl:{line}:{column}: ")
    assert reason in message
    assert shown.strip() == text.splitlines()[line - 1]
    assert caret.index("^") == 4 + column - 1


@pytest.mark.thorough
def test_depth_limit():
    def chain(depth):
        return "seen([], switch(attr(1), [a - " * depth + "leaf(a, 1)" + "]))" * depth

    deep = parse(chain(5000))
    assert pickle.loads(pickle.dumps(deep)) == deep
    for text in chain(5010), "[" * 6000 + "]" * 6000:
        with pytest.raises(TermSyntaxError, match="5,000 deep"):
            parse(text)
