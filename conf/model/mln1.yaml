# MLN model I: the local formulas of Table 1.
kind: markov
formulas: mln1
