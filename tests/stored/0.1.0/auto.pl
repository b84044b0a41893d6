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
target(class, discrete([0, 1, 2])).
options([algorithm(auto), score(gini)]).
reading([labels(integer), inputs([id, job, debt, limit, vip, day, at, wait, size, card])]).
tree(
  seen([weights([0 - 54.0, 1 - 295.0, 2 - 51.0]), ranges([2 - range(1.0e-07, 40, 7), 3 - range(3, 50, 0), 5 - range(19723, 19763, 0), 6 - range(1704038400, 1704142800, 0), 7 - range(5, 4000, 0)]), chosen([splits(multiway), pairs(false), confidence(0.25)])], branch(le(attr(7), cts(47.5)),
    seen([weights([0 - 40.0, 1 - 73.0])], branch(le(attr(5), cts(19727)),
      seen([weights([0 - 26.0, 1 - 14.0])], switch(attr(4), [
        false - seen([weights([0 - 20.0, 1 - 5.0])], branch(le(attr(2), cts(6.375)),
          seen([weights([0 - 5.210526315789366, 1 - 4.0])], branch(le(attr(6), cts(1704049200)),
            seen([weights([0 - 2.736842105263122])], leaf(0, 1.0)),
            seen([weights([0 - 2.473684210526244, 1 - 4.0])], branch(le(attr(6), cts(1704101400)),
              seen([weights([0 - 0.368421052631561, 1 - 4.0])], leaf(1, 0.9156626506024134)),
              seen([weights([0 - 2.105263157894683])], leaf(0, 1.0)))))),
          seen([weights([0 - 14.789473684210634, 1 - 1.0])], leaf(0, 0.9366666666666671)))),
        true - seen([weights([0 - 6.0, 1 - 9.0])], switch(attr(9), [
          7 - seen([weights([0 - 5.0, 1 - 2.0])], leaf(0, 0.7142857142857143)),
          '1.2345678901234568e+16' - seen([weights([1 - 5.0])], leaf(1, 1.0)),
          '4111111111111111.0' - seen([weights([0 - 1.0, 1 - 2.0])], leaf(1, 0.6666666666666666))]))])),
      seen([weights([0 - 14.0, 1 - 59.0])], leaf(1, 0.8082191780821918)))),
    seen([weights([0 - 14.0, 1 - 222.0, 2 - 51.0])], switch(attr(9), [
      7 - seen([weights([0 - 9.0, 1 - 89.0, 2 - 5.0])], leaf(1, 0.8640776699029126)),
      '1.2345678901234568e+16' - seen([weights([0 - 1.0, 1 - 53.0, 2 - 34.0])], branch(le(attr(6), cts(1704101400)),
        seen([weights([0 - 1.0, 1 - 27.0, 2 - 32.0])], switch(attr(8), [
          'S' - seen([weights([0 - 1.0, 1 - 15.0, 2 - 5.0])], leaf(1, 0.7142857142857143)),
          'M' - seen([weights([1 - 9.0, 2 - 14.0])], switch(attr(4), [
            false - seen([weights([1 - 8.0, 2 - 2.0])], leaf(1, 0.8)),
            true - seen([weights([1 - 1.0, 2 - 12.0])], leaf(2, 0.9230769230769231))])),
          'L' - seen([weights([1 - 3.0, 2 - 13.0])], leaf(2, 0.8125))])),
        seen([weights([1 - 26.0, 2 - 2.0])], leaf(1, 0.9285714285714286)))),
      '4111111111111111.0' - seen([weights([0 - 4.0, 1 - 80.0, 2 - 12.0])], leaf(1, 0.8333333333333334))]))))).
