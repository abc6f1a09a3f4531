# Adam on the structured `hinge` loss or the `likelihood`. It needs the extra `neural`.
name: torch
epochs: 3
rate: 0.05
l2: 1.0
loss: hinge
prune: true
