pyid3_model(2).
attribute(car, rows(children('table'(train, [id, direction]), 'table'(car, [id, train, position, length, roof, shape, wheels, load_shape, loads]), [id - train]), [attribute(id, string), attribute(position, continuous), attribute(length, discrete([long, short])), attribute(roof, discrete([closed, open])), attribute(shape, discrete([elipse, hexagon, rectangle, u_shaped])), attribute(wheels, continuous), attribute(load_shape, discrete([circle, hexagon, nil, rectangle, triangle])), attribute(loads, continuous)])).
target(direction, discrete([east, west])).
options([]).
reading([ignored([id])]).
tree(
  seen([weights([east - 5.0, west - 5.0])], branch(exists(rows([attr(1)], [eq(field(1, 3), short), eq(field(1, 4), closed)])),
    seen([weights([east - 5.0])], leaf(east, 1.0)),
    seen([weights([west - 5.0])], leaf(west, 1.0))))).
