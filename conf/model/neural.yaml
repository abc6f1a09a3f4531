# The formulas of rich, with a language model's attention and guesses.
kind: markov
formulas: neural
