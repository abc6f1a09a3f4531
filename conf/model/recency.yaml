# @package _global_
# The nearest preceding entity.
defaults:
  - override /candidates: earlier

model:
  kind: recency
