# The evidence of neural, with each anaphor resolved on its own.
kind: markov
formulas: neural
without: [givenSiblings, recognitionSiblings]
