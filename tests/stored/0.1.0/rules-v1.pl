pyid3_model(1).
attribute(outlook, discrete([sunny, overcast, rain])).
attribute(temperature, continuous).
attribute(humidity, continuous).
attribute(windy, discrete([false, true])).
target(play, discrete([no, yes])).
options([]).
rules([
  rule([eq(attr(1), sunny), not(le(attr(3), cts(75)))],
    seen([weights([no - 3.0]), accuracy(0.6299605249474365)], leaf(no, 1.0))),
  rule([eq(attr(1), rain), eq(attr(4), true)],
    seen([weights([no - 2.0]), accuracy(0.5)], leaf(no, 1.0))),
  rule([eq(attr(1), overcast)],
    seen([weights([yes - 4.0]), accuracy(0.7071067811865476)], leaf(yes, 1.0))),
  rule([eq(attr(1), rain), eq(attr(4), false)],
    seen([weights([yes - 3.0]), accuracy(0.6299605249474365)], leaf(yes, 1.0)))],
  seen([weights([yes - 2.0])], leaf(yes, 1.0))).
