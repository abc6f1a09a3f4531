name: perceptron
epochs: 3
rate: 1.0
prune: true
