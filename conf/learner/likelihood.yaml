# Block pseudo-likelihood by L-BFGS.
name: likelihood
l2: 1.0
iterations: 100
# Above 0, the perceptron fits the joint formulas afterwards, for this many epochs.
joint_epochs: 0
joint_rate: 0.05
prune: false
