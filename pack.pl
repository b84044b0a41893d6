name(pyid3).
version('0.1.0').
title('ID3 and C4.5 decision trees as logic programs').
keywords([machine_learning, decision_trees, id3, 'c4.5']).
