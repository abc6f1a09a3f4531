name: likelihood
