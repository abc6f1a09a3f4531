# @package _global_
# Poesio et al.'s features in Naive Bayes, over two sentences.
defaults:
  - override /candidates: two_sentences

model:
  kind: bayes
  features:
    - ofPatternDistance
    - wordNetCloseness
    - sentenceDistance
    - isLocalFirstMention
    - isGlobalFirstMention
