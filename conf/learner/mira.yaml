# Averaged one-best MIRA; `aggressiveness` caps a step.
name: mira
epochs: 3
aggressiveness: 0.1
prune: true
