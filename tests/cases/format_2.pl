pyid3_model(2).
attribute(size, ordered(['S', 'M', 'L', 'XL'])).
attribute(at, time).
attribute(took, duration).
attribute(ratio, continuous).
target(y, discrete([a, b])).
options([algorithm(c45)]).
reading([labels(text)]).
tree(
  seen([weights([a - 22.0, b - 18.0]), ranges([2 - range(900, 83700, 0), 3 - range(974, 8753, 0), 4 - range(0.02, 0.98, 2)])], switch(attr(1), [
    ['S', 'M'] - seen([weights([a - 4.0, b - 17.0])], branch(le(attr(2), cts(11700)),
      seen([weights([a - 4.0])], leaf(a, 1.0)),
      seen([weights([b - 17.0])], leaf(b, 1.0)))),
    ['L', 'XL'] - seen([weights([a - 18.0, b - 1.0])], leaf(a, 0.9473684210526315))]))).
