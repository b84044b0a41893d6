"""A kind of operand that a user adds runs, prints and is saved, with no change to the library."""

import pytest

from pyid3 import DataError, load, load_prolog

RATIO = r"""
:- module(ratio_operand, []).
:- use_module(library(pyid3), [getval/3]).
:- multifile pyid3:operand_kind/2, pyid3:operand_value/3, pyid3:operand_words/3,
             pyid3:operand_type/3.

pyid3:operand_kind(ratio(_, _), ratio).
pyid3:operand_type(ratio(_, _), _, continuous).
pyid3:operand_words(ratio(A, B), _, [A, " / ", B]).
pyid3:operand_value(ratio(A, B), Example, Value) :-
    (   getval(A, Example, cts(X)), getval(B, Example, cts(Y)), Y =\= 0
    ->  Ratio is X / Y, Value = cts(Ratio)
    ;   Value = '?'
    ).
"""
MODEL = """pyid3_model(3). attribute(debt, continuous). attribute(income, continuous).
target(y, discrete([no, yes])).
tree(branch(lt(ratio(attr(debt), attr(income)), 0.5), leaf(yes, 1), leaf(no, 1)))."""


def test_a_ratio(write, tmp_path, monkeypatch):
    monkeypatch.setenv("PYID3_LOAD", "")  # so that later processes do not load it
    load_prolog(write("ratio.pl", RATIO))
    load(write("m.pl", MODEL)).save(tmp_path / "again.pl")
    model = load(tmp_path / "again.pl")
    assert str(model).startswith("debt / income < 0.5: yes")
    assert model.predict([[1, 4], [2, 4], [1, 0], [None, 4]]).tolist() == ["yes", "no", "no", "no"]
    assert model.why([1, 4]).conditions == ["debt / income < 0.5"]
    with pytest.raises(DataError, match="an operand of the kind ratio"):
        model.verify("never yes")
