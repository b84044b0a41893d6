pyid3_model(1).
attribute(job, discrete([' cook ', 'Zulässig', 'it\'s', nurse])).
attribute(debt, continuous).
attribute(limit, continuous).
attribute(vip, discrete([false, true])).
attribute(day, date).
attribute(at, datetime).
attribute(wait, continuous).
attribute(size, discrete(['S', 'M', 'L'])).
attribute(card, discrete([7, '1.2345678901234568e+16', '4111111111111111.0'])).
target(class, discrete([false, true])).
options([algorithm(dix), max_depth(4), unknown_classifying(branch), unknown_partitioning(branch)]).
reading([labels(boolean), inputs([id, job, debt, limit, vip, day, at, wait, size, card])]).
tree(
  seen([weights([false - 260.0, true - 140.0]), if_unknown(branch), ranges([2 - range(1.0e-07, 40, 7), 3 - range(3, 50, 0), 5 - range(19723, 19763, 0), 6 - range(1704038400, 1704142800, 0), 7 - range(5, 4000, 0)])], branch(lt(attr(7), cts(47.5)),
    seen([weights([false - 105.0, true - 8.0]), if_unknown(branch)], branch(eq(attr(9), '1.2345678901234568e+16'),
      seen([weights([false - 29.0, true - 7.0]), if_unknown(branch)], branch(eq(attr(8), 'S'),
        seen([weights([false - 17.0])], leaf(false, 1.0)),
        seen([weights([false - 12.0, true - 7.0]), if_unknown(branch)], branch(lt(attr(5), cts(19727)),
          seen([weights([false - 7.0])], leaf(false, 1.0)),
          seen([weights([false - 5.0, true - 7.0])], leaf(true, 0.5833333333333334)))))),
      seen([weights([false - 76.0, true - 1.0]), if_unknown(branch), unknown_branch(
      seen([weights([false - 9.0])], leaf(false, 1.0)))], branch(eq(attr(1), 'Zulässig'),
        seen([weights([false - 21.0, true - 1.0]), if_unknown(branch)], branch(lt(attr(5), cts(19747)),
          seen([weights([false - 16.0])], leaf(false, 1.0)),
          seen([weights([false - 5.0, true - 1.0])], leaf(false, 0.8333333333333334)))),
        seen([weights([false - 46.0])], leaf(false, 1.0)))))),
    seen([weights([false - 155.0, true - 132.0]), if_unknown(branch)], branch(eq(attr(9), '1.2345678901234568e+16'),
      seen([weights([false - 22.0, true - 66.0]), if_unknown(branch), unknown_branch(
      seen([weights([false - 9.0, true - 10.0]), if_unknown(branch)], branch(eq(attr(8), 'S'),
        seen([weights([false - 7.0, true - 1.0])], leaf(false, 0.875)),
        seen([weights([false - 2.0, true - 9.0])], leaf(true, 0.8181818181818182)))))], branch(lt(attr(2), attr(3)),
        seen([weights([false - 4.0, true - 52.0]), if_unknown(branch)], branch(eq(attr(4), false),
          seen([weights([false - 4.0, true - 18.0])], leaf(true, 0.8181818181818182)),
          seen([weights([true - 34.0])], leaf(true, 1.0)))),
        seen([weights([false - 9.0, true - 4.0]), if_unknown(branch)], branch(lt(attr(7), cts(2045)),
          seen([weights([false - 3.0, true - 4.0])], leaf(true, 0.5714285714285714)),
          seen([weights([false - 6.0])], leaf(false, 1.0)))))),
      seen([weights([false - 133.0, true - 66.0]), if_unknown(branch)], branch(eq(attr(4), false),
        seen([weights([false - 79.0, true - 13.0]), if_unknown(branch)], branch(eq(attr(8), 'S'),
          seen([weights([false - 23.0])], leaf(false, 1.0)),
          seen([weights([false - 56.0, true - 13.0])], leaf(false, 0.8115942028985508)))),
        seen([weights([false - 54.0, true - 53.0]), if_unknown(branch)], branch(eq(attr(8), 'S'),
          seen([weights([false - 32.0, true - 11.0])], leaf(false, 0.7441860465116279)),
          seen([weights([false - 22.0, true - 42.0])], leaf(true, 0.65625))))))))))).
