pyid3_model(1).
attribute(outlook, discrete([sunny, overcast, rain])).
attribute(temperature, continuous).
attribute(humidity, continuous).
attribute(windy, discrete([false, true])).
attribute(play, discrete([no, yes])).
target(wanted, discrete([no, yes])).
options([]).
tree(
  branch(eq(attr(5), yes),
    leaf(yes, 1.0),
    leaf(no, 1.0))).
