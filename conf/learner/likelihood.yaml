# Block pseudo-likelihood by L-BFGS.
name: likelihood
l2: 1.0
iterations: 100
prune: false
