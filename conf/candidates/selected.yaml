# Pairwise model III's selection (section 6.3).
window: 2
salient: 0.1
filters: true
