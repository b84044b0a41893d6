pyid3_model(2).
attribute(city, discrete(['Bonn', 'Ulm'])).
attribute(orders, rows(children('table'(customers, [id, city, loyal]), 'table'(orders, [customer, amount]), [id - customer]), [attribute(amount, continuous)])).
target(loyal, discrete([no, yes])).
options([max_leaves(4)]).
reading([ignored([id])]).
tree(
  seen([weights([no - 28.0, yes - 32.0])], branch(le(aggregate(count, rows([attr(2)], [not(le(field(1, 1), cts(100)))])), cts(2)),
    seen([weights([no - 28.0])], leaf(no, 1.0)),
    seen([weights([yes - 32.0])], leaf(yes, 1.0))))).
