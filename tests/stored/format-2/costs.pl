pyid3_model(2).
attribute(income, continuous).
attribute(debt, continuous).
attribute(job, discrete([clerk, cook, nurse])).
target(outcome, discrete([bad, good])).
options([costs([bad - 5]), monotonic([income - good])]).
reading([spreads([spread(income, [18.2, 23.9, 30.3, 39.1, 48.7, 58.6, 66.2, 73.7, 81.9], [20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 0]), spread(debt, [4.3, 9.4, 14.8, 20.1, 25.3, 29, 34.1, 38.4, 43.9], [21, 19, 20, 20, 20, 20, 21, 19, 20, 20, 0]), spread(job, [nurse, cook, clerk], [56, 51, 42, 0, 51])])]).
tree(
  seen([weights([bad - 91.0, good - 109.0]), ranges([1 - range(10.9, 89.7, 1), 2 - range(0.2, 49.8, 1)]), costs([bad, good], [bad - 5])], branch(le(attr(2), cts(16.6)),
    seen([weights([bad - 3.0, good - 63.0])], branch(le(attr(2), cts(10.6)),
      seen([weights([good - 43.0])], leaf(good, 1.0)),
      seen([weights([bad - 3.0, good - 20.0])], leaf(good, 0.8695652173913043)))),
    seen([weights([bad - 88.0, good - 46.0])], branch(le(attr(2), cts(32.4)),
      seen([weights([bad - 30.0, good - 41.0])], branch(le(attr(1), cts(29.7)),
        seen([weights([bad - 21.0])], leaf(bad, 1.0)),
        seen([weights([bad - 9.0, good - 41.0])], leaf(bad, 0.18)))),
      seen([weights([bad - 58.0, good - 5.0])], branch(eq(attr(3), clerk),
        seen([weights([bad - 14.523809523809575, good - 0.4761904761904816])], leaf(bad, 0.968253968253968)),
        seen([weights([bad - 43.476190476190425, good - 4.523809523809518])], branch(le(attr(1), cts(73.9)),
          seen([weights([bad - 40.714285714285666])], leaf(bad, 1.0)),
          seen([weights([bad - 2.761904761904759, good - 4.523809523809518])], leaf(bad, 0.3790849673202615))))))))))).
