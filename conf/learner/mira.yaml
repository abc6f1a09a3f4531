name: mira
epochs: 3
aggressiveness: 0.1
prune: true
