# @package _global_
# The nearest preceding entity.
defaults:
  - override /candidates: nearest

model:
  kind: recency
