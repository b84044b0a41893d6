pyid3_model(2).
attribute(rate, continuous).
attribute(level, continuous).
attribute(region, discrete(['AS', 'EU'])).
attribute(town, discrete(['Köln', 'Ulm'])).
attribute(born, date).
target(answer, discrete([no, yes])).
options([costs([yes - 2])]).
reading([date_order(dmy), dressed([rate, born]), spreads([spread(rate, [5, 12.5, 20, 31], [56, 53, 44, 47, 0, 0]), spread(level, [3, 40, 70, 99], [56, 46, 40, 55, 0, 3]), spread(town, ['Ulm', 'Köln'], [110, 90, 0, 0]), spread(born, [4335, 10772, 12800, 34417], [44, 53, 60, 43, 0, 0])])]).
tree(
  seen([weights([no - 110.0, yes - 90.0]), ranges([1 - range(5, 31, 1), 2 - range(3, 99, 0), 5 - range(4335, 34417, 0)]), costs([no, yes], [yes - 2])], branch(le(attr(1), cts(12.5)),
    seen([weights([no - 81.0, yes - 28.0])], branch(le(attr(2), cts(40)),
      seen([weights([no - 52.02803738317755, yes - 4.0])], leaf(no, 0.9286071726438698)),
      seen([weights([no - 28.971962616822452, yes - 24.0])], branch(le(attr(5), cts(10772)),
        seen([weights([no - 20.485981308411226, yes - 5.0])], branch(le(attr(1), cts(5)),
          seen([weights([no - 7.0, yes - 5.0])], leaf(yes, 0.4166666666666667)),
          seen([weights([no - 13.485981308411226])], leaf(no, 1.0)))),
        seen([weights([no - 8.485981308411226, yes - 19.0])], branch(eq(attr(4), 'Köln'),
          seen([weights([no - 8.485981308411226, yes - 6.0])], leaf(yes, 0.41419354838709643)),
          seen([weights([yes - 13.0])], leaf(yes, 1.0)))))))),
    seen([weights([no - 29.0, yes - 62.0])], branch(eq(attr(4), 'Köln'),
      seen([weights([no - 23.0, yes - 20.0])], branch(le(attr(2), cts(40)),
        seen([weights([no - 17.47619047619048, yes - 3.0])], leaf(no, 0.8534883720930233)),
        seen([weights([no - 5.523809523809518, yes - 17.0])], branch(le(attr(5), cts(10772)),
          seen([weights([no - 5.523809523809518, yes - 3.0])], leaf(yes, 0.35195530726257007)),
          seen([weights([yes - 14.0])], leaf(yes, 1.0)))))),
      seen([weights([no - 6.0, yes - 42.0])], branch(le(attr(2), cts(3)),
        seen([weights([no - 6.0, yes - 13.0])], branch(le(attr(5), cts(10772)),
          seen([weights([no - 6.0, yes - 6.0])], leaf(yes, 0.5)),
          seen([weights([yes - 7.0])], leaf(yes, 1.0)))),
        seen([weights([yes - 29.0])], leaf(yes, 1.0))))))))).
