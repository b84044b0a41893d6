pyid3_model(1).
attribute(day, discrete([fri, mon, sat, sun, thu, tue, wed])).
attribute(income, continuous).
attribute(debt, continuous).
target(decision, discrete([approve, refer, refuse])).
options([]).
tree(
  seen([weights([approve - 64.0, refer - 57.0, refuse - 79.0]), ranges([2 - range(10000, 199000, 0), 3 - range(3100, 111900, 0)])], branch(holds(weekend(attr(1))),
    seen([weights([refer - 57.0])], leaf(refer, 1.0)),
    seen([weights([approve - 64.0, refuse - 79.0])], branch(le(value(ratio(attr(3), attr(2))), cts(0.4)),
      seen([weights([approve - 64.0])], leaf(approve, 1.0)),
      seen([weights([refuse - 79.0])], leaf(refuse, 1.0))))))).
