% Background knowledge for credit.csv, a made-up table: applications at the weekend are
% referred, and others are refused if the debt is over 40% of the income.

background_test(weekend(attr(day))).
background_value(ratio(attr(debt), attr(income))).

weekend(sat).
weekend(sun).

ratio(Part, Whole, Ratio) :-
    Whole > 0,
    Ratio is round(1000 * Part / Whole) / 1000.
