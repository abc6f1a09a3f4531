# Adam on the structured hinge loss. It needs the extra `neural`.
name: torch
epochs: 3
rate: 0.05
l2: 1.0
prune: true
