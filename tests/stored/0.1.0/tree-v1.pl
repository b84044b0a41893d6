pyid3_model(1).
attribute(outlook, discrete([sunny, overcast, rain])).
attribute(temperature, continuous).
attribute(humidity, continuous).
attribute(windy, discrete([false, true])).
target(play, discrete([no, yes])).
options([min_cases(2)]).
tree(
  seen([weights([no - 5.0, yes - 9.0])], switch(attr(1), [
    sunny - seen([weights([no - 3.0, yes - 2.0])], branch(le(attr(3), cts(75)),
      seen([weights([yes - 2.0])], leaf(yes, 1.0)),
      seen([weights([no - 3.0])], leaf(no, 1.0)))),
    overcast - seen([weights([yes - 4.0])], leaf(yes, 1.0)),
    rain - seen([weights([no - 2.0, yes - 3.0])], switch(attr(4), [
      false - seen([weights([yes - 3.0])], leaf(yes, 1.0)),
      true - seen([weights([no - 2.0])], leaf(no, 1.0))]))]))).
