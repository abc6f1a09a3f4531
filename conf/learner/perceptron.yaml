# The averaged structured perceptron, as in the paper.
name: perceptron
epochs: 3
rate: 1.0
prune: true
