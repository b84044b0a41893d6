pyid3_model(2).
attribute(income, continuous).
attribute(debt, continuous).
attribute(job, discrete([clerk, cook, nurse])).
target(outcome, discrete([bad, good])).
options([algorithm(small), max_leaves(4)]).
reading([spreads([spread(income, [18.2, 23.9, 30.3, 39.1, 48.7, 58.6, 66.2, 73.7, 81.9], [20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 0]), spread(debt, [4.3, 9.4, 14.8, 20.1, 25.3, 29, 34.1, 38.4, 43.9], [21, 19, 20, 20, 20, 20, 21, 19, 20, 20, 0])])]).
tree(
  seen([weights([bad - 91.0, good - 109.0]), ranges([1 - range(10.9, 89.7, 1), 2 - range(0.2, 49.8, 1)])], branch(le(sum([1 - attr(2), -0.37 - attr(1)]), cts(8.04)),
    seen([weights([bad - 8.0, good - 105.0])], leaf(good, 0.9292035398230089)),
    seen([weights([bad - 83.0, good - 4.0])], leaf(bad, 0.9540229885057471))))).
