# @package _global_
# Poesio et al.'s features in Naive Bayes, over five sentences.
defaults:
  - override /candidates: five_sentences

model:
  kind: bayes
  features:
    - ofPatternDistance
    - wordNetCloseness
    - sentenceDistance
    - isLocalFirstMention
    - isGlobalFirstMention
