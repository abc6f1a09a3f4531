# @package _global_
# Pairwise model II: model I with all the features of Table 3.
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
    - verbPattern
    - isTopRelativeRankVerbPattern
    - isPartOf
    - anaphorClass
    - entityClass
    - classPair
    - docSpan
    - isTopRelativeRankDocSpan
    - isSameHead
    - isPremodOverlap
    - isCoArgument
