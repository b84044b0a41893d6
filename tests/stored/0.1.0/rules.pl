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
target(class, discrete([approve, refer, refuse])).
options([algorithm(c45), splits(subsets)]).
reading([labels(text), inputs([id, job, debt, limit, vip, day, at, wait, size, card])]).
rules([
  rule([le(attr(7), cts(5)), in(attr(9), [7, '4111111111111111.0']), eq(attr(4), false), not(le(attr(6), cts(1704060000)))],
    seen([weights([refuse - 14.0]), accuracy(0.9057236642639067)], leaf(refuse, 1.0))),
  rule([le(attr(7), cts(5)), le(attr(5), cts(19723)), le(attr(6), cts(1704038400))],
    seen([weights([refuse - 14.0]), accuracy(0.9057236642639067)], leaf(refuse, 1.0))),
  rule([le(attr(7), cts(5)), le(attr(5), cts(19723)), in(attr(8), ['S', 'M'])],
    seen([weights([refer - 1.0, refuse - 26.0]), accuracy(0.9054502024687439)], leaf(refuse, 0.9629629629629629))),
  rule([le(attr(5), cts(19723)), eq(attr(8), 'S'), in(attr(1), ['Zulässig', 'it\'s'])],
    seen([weights([refuse - 13.0]), accuracy(0.8988509731955419)], leaf(refuse, 1.0))),
  rule([in(attr(9), [7, '4111111111111111.0']), eq(attr(4), false), le(attr(5), cts(19723)), in(attr(1), ['Zulässig', nurse])],
    seen([weights([refer - 1.0, refuse - 24.0]), accuracy(0.8981017472072627)], leaf(refuse, 0.96))),
  rule([in(attr(9), [7, '4111111111111111.0']), eq(attr(4), false), in(attr(1), ['Zulässig', 'it\'s', nurse]), not(le(attr(6), cts(1704060000))), not(le(attr(2), cts(0.5)))],
    seen([weights([refuse - 12.0]), accuracy(0.8908987181403393)], leaf(refuse, 1.0))),
  rule([le(attr(7), cts(5)), in(attr(9), [7, '4111111111111111.0']), eq(attr(8), 'S')],
    seen([weights([refer - 1.0, refuse - 20.0]), accuracy(0.8793499362873228)], leaf(refuse, 0.9523809523809523))),
  rule([in(attr(9), [7, '4111111111111111.0']), eq(attr(4), false), in(attr(1), ['Zulässig', 'it\'s', nurse]), le(attr(6), cts(1704038400)), le(attr(3), cts(20))],
    seen([weights([refer - 1.0, refuse - 19.0]), accuracy(0.8735323985175576)], leaf(refuse, 0.95))),
  rule([in(attr(9), [7, '4111111111111111.0']), eq(attr(4), false), not(le(attr(6), cts(1704060000))), eq(attr(8), 'S')],
    seen([weights([refuse - 9.0]), accuracy(0.8572439828530728)], leaf(refuse, 1.0))),
  rule([le(attr(7), cts(5)), in(attr(9), [7, '4111111111111111.0']), in(attr(1), ['Zulässig', 'it\'s', nurse]), eq(attr(8), 'L')],
    seen([weights([approve - 1.0, refer - 1.0, refuse - 19.0]), accuracy(0.8233167129114553)], leaf(refuse, 0.9047619047619048))),
  rule([eq(attr(8), 'S'), eq(attr(4), false), in(attr(1), ['Zulässig', 'it\'s', nurse]), le(attr(6), cts(1704038400))],
    seen([weights([refer - 1.0, refuse - 12.0]), accuracy(0.8091375306276198)], leaf(refuse, 0.9230769230769231))),
  rule([le(attr(5), cts(19723)), eq(attr(8), 'S'), le(attr(3), cts(20))],
    seen([weights([approve - 1.0, refer - 2.0, refuse - 18.0]), accuracy(0.769710840852425)], leaf(refuse, 0.8571428571428571))),
  rule([not(le(attr(7), cts(5))), in(attr(9), [7, '4111111111111111.0']), eq(attr(4), true), not(le(attr(5), cts(19723))), eq(attr(8), 'S'), le(attr(6), cts(1704038400))],
    seen([weights([refer - 11.0]), accuracy(0.8815912549960212)], leaf(refer, 1.0))),
  rule([in(attr(9), [7, '4111111111111111.0']), eq(attr(4), false), not(le(attr(5), cts(19723))), le(attr(6), cts(1704060000)), not(le(attr(6), cts(1704038400))), eq(attr(8), 'S')],
    seen([weights([refer - 7.0]), accuracy(0.820335356007638)], leaf(refer, 1.0))),
  rule([in(attr(9), [7, '4111111111111111.0']), eq(attr(4), true), le(attr(5), cts(19723)), not(le(attr(7), cts(90))), eq(attr(8), 'M')],
    seen([weights([refer - 4.0]), accuracy(0.7071067811865476)], leaf(refer, 1.0))),
  rule([le(attr(7), cts(5)), in(attr(8), ['M', 'L']), eq(attr(1), ' cook ')],
    seen([weights([refer - 5.0, refuse - 1.0]), accuracy(0.6122524274666836)], leaf(refer, 0.8333333333333334))),
  rule([le(attr(7), cts(5)), eq(attr(8), 'M'), not(le(attr(6), cts(1704038400))), le(attr(6), cts(1704060000))],
    seen([weights([refer - 5.0, refuse - 1.0]), accuracy(0.6122524274666836)], leaf(refer, 0.8333333333333334))),
  rule([not(le(attr(7), cts(5))), in(attr(9), [7, '4111111111111111.0']), not(le(attr(5), cts(19723))), in(attr(8), ['M', 'L']), not(le(attr(6), cts(1704060000))), le(attr(7), cts(90))],
    seen([weights([approve - 3.0, refer - 11.0, refuse - 3.0]), accuracy(0.5338619030248036)], leaf(refer, 0.6470588235294118))),
  rule([not(le(attr(7), cts(5))), eq(attr(9), '1.2345678901234568e+16'), le(attr(2), cts(12.25)), eq(attr(4), true)],
    seen([weights([approve - 31.0]), accuracy(0.956265989496255)], leaf(approve, 1.0))),
  rule([not(le(attr(7), cts(5))), eq(attr(9), '1.2345678901234568e+16'), in(attr(8), ['M', 'L']), not(le(attr(3), cts(20)))],
    seen([weights([approve - 29.0]), accuracy(0.953321330946634)], leaf(approve, 1.0))),
  rule([not(le(attr(7), cts(5))), eq(attr(4), true), not(le(attr(5), cts(19723))), not(le(attr(6), cts(1704038400))), le(attr(6), cts(1704060000)), in(attr(1), [' cook ', 'it\'s', nurse])],
    seen([weights([approve - 27.0]), accuracy(0.9499516070835989)], leaf(approve, 1.0))),
  rule([not(le(attr(7), cts(5))), eq(attr(9), '1.2345678901234568e+16'), in(attr(8), ['M', 'L']), le(attr(2), cts(12.25)), not(le(attr(6), cts(1704038400)))],
    seen([weights([approve - 21.0]), accuracy(0.9361177424536049)], leaf(approve, 1.0))),
  rule([not(le(attr(7), cts(5))), not(le(attr(5), cts(19723))), le(attr(6), cts(1704060000)), not(le(attr(6), cts(1704038400))), eq(attr(8), 'M')],
    seen([weights([approve - 18.0]), accuracy(0.9258747122872905)], leaf(approve, 1.0))),
  rule([eq(attr(9), '1.2345678901234568e+16'), le(attr(2), cts(12.25)), eq(attr(1), ' cook ')],
    seen([weights([approve - 11.0]), accuracy(0.8815912549960212)], leaf(approve, 1.0))),
  rule([eq(attr(4), true), not(le(attr(5), cts(19723))), in(attr(8), ['M', 'L']), not(le(attr(7), cts(90)))],
    seen([weights([approve - 40.0, refer - 5.0]), accuracy(0.8399252144554772)], leaf(approve, 0.8888888888888888))),
  rule([not(le(attr(7), cts(5))), eq(attr(4), true), eq(attr(8), 'L'), not(le(attr(3), cts(3)))],
    seen([weights([approve - 34.0, refer - 4.0, refuse - 1.0]), accuracy(0.8160073908775151)], leaf(approve, 0.8717948717948718))),
  rule([eq(attr(9), '1.2345678901234568e+16'), not(le(attr(5), cts(19723))), in(attr(8), ['M', 'L']), in(attr(1), ['Zulässig', 'it\'s'])],
    seen([weights([approve - 18.0, refer - 2.0]), accuracy(0.8148547763716484)], leaf(approve, 0.9))),
  rule([not(le(attr(7), cts(5))), eq(attr(1), ' cook '), in(attr(8), ['M', 'L']), le(attr(3), cts(3))],
    seen([weights([approve - 10.0, refer - 1.0]), accuracy(0.7766783876386338)], leaf(approve, 0.9090909090909091)))],
  seen([weights([approve - 11.0, refer - 64.0, refuse - 22.0])], leaf(refer, 0.6597938144329897))).
