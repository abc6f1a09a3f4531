# Salience, syntax, classes and words as formulas, with no language model.
kind: markov
formulas: rich
