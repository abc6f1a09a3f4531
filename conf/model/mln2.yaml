# MLN model II: all of Table 1.
kind: markov
formulas: mln2
