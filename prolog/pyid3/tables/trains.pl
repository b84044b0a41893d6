:- module(pyid3_trains,
          [ train/2,                    % ?Id, ?Direction
            car/9                       % ?Id, ?Train, ?Position, ?Length, ?Roof, ?Shape, ...
          ]).

/** <module> Ten trains, of which five go east

They are those of Larson and Michalski (1977), by way of SML-Bench, where one load is listed
under the wrong car. That is corrected here. `trains.db` has the same rows.
*/

%!  train(?Id, ?Direction) is nondet.

train(1, east).
train(2, east).
train(3, west).
train(4, east).
train(5, west).
train(6, east).
train(7, east).
train(8, west).
train(9, west).
train(10, west).

%!  car(?Id, ?Train, ?Position, ?Length, ?Roof, ?Shape, ?Wheels, ?LoadShape, ?Loads) is nondet.

car(1, 4, 1, long, open, rectangle, 2, rectangle, 3).
car(2, 4, 2, short, closed, rectangle, 2, triangle, 1).
car(3, 4, 3, long, open, rectangle, 3, hexagon, 1).
car(4, 4, 4, short, open, rectangle, 2, circle, 1).
car(5, 2, 1, short, open, u_shaped, 2, triangle, 1).
car(6, 2, 2, short, open, u_shaped, 2, rectangle, 1).
car(7, 2, 3, short, closed, rectangle, 2, circle, 2).
car(8, 6, 1, short, open, rectangle, 2, circle, 1).
car(9, 6, 2, short, closed, hexagon, 2, triangle, 1).
car(10, 6, 3, long, closed, rectangle, 3, triangle, 1).
car(11, 7, 1, short, open, u_shaped, 2, triangle, 1).
car(12, 7, 2, short, open, rectangle, 2, triangle, 1).
car(13, 7, 3, short, closed, elipse, 2, rectangle, 1).
car(14, 7, 4, short, open, rectangle, 2, rectangle, 1).
car(15, 1, 1, short, open, rectangle, 2, triangle, 1).
car(16, 1, 2, short, closed, rectangle, 3, rectangle, 1).
car(17, 1, 3, short, closed, rectangle, 2, circle, 1).
car(18, 3, 1, long, closed, rectangle, 2, circle, 3).
car(19, 3, 2, short, open, rectangle, 2, triangle, 1).
car(20, 8, 1, short, open, rectangle, 2, circle, 1).
car(21, 8, 2, short, open, u_shaped, 2, triangle, 1).
car(22, 8, 3, long, open, rectangle, 2, nil, 0).
car(23, 5, 1, long, closed, rectangle, 3, rectangle, 1).
car(24, 5, 2, short, open, u_shaped, 2, circle, 1).
car(25, 10, 1, short, open, u_shaped, 2, circle, 1).
car(26, 10, 2, long, open, rectangle, 2, rectangle, 1).
car(27, 10, 3, short, open, rectangle, 2, rectangle, 1).
car(28, 10, 4, short, open, u_shaped, 2, circle, 1).
car(29, 9, 1, short, open, u_shaped, 2, rectangle, 1).
car(30, 9, 2, long, open, rectangle, 2, rectangle, 2).
