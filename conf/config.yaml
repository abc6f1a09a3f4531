defaults:
  - _self_
  - corpus: all
  - knowledge: default
  - candidates: selected
  - learner: perceptron
  - parallel: local
  - model: mln2

seed: 0
folds: 10
cache: true

inference:
  decision: null
  budget: 1000
  min_probability: 0.0

recognition:
  enabled: false
  bias: 0.0
  pooling: 1.0
  recall: 0.95
  train_on_predicted: false
  surely_old: 0.5

# GROUP: the predicates that a network reads. A formula file states them.
inputs: {}

# NAME: a word list's path, or file.py:function
predicates: {}
