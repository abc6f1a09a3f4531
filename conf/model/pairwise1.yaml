# @package _global_
# Pairwise model I: an SVM with the preposition pattern and salience.
defaults:
  - override /candidates: two_sentences

model:
  kind: svm
  features:
    - prepPattern
    - isTopRelativeRankPrepPattern
    - sentenceDistance
    - isLocalFirstMention
    - isGlobalFirstMention
