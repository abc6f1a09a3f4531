# The likelihood of mean-field marginals, by L-BFGS through the updates.
name: meanfield
l2: 1.0
iterations: 100
prune: false
