pyid3_model(2).
attribute(debt, continuous).
attribute(home, discrete([own, rent])).
target(risk, discrete([bad, good])).
options([costs([bad - 10]), monotonic([debt - bad])]).
reading([spreads([spread(debt, [30, 70], [100, 60, 40, 0])])]).
edited([relabel(3, bad)]).
tree(
  seen([weights([bad - 28.0, good - 172.0]), costs([bad, good], [bad - 10]), has_relabelled], branch(le(attr(1), cts(30)),
    seen([weights([bad - 6.0, good - 94.0]), pooled([bad - 8.0, good - 152.0])], leaf(good, 0.95)),
    seen([weights([bad - 22.0, good - 78.0])], branch(le(attr(1), cts(70)),
      seen([weights([bad - 2.0, good - 58.0]), decided_by(hand), pooled([bad - 8.0, good - 152.0])], leaf(bad, 0.05)),
      seen([weights([bad - 20.0, good - 20.0])], leaf(bad, 0.5))))))).
