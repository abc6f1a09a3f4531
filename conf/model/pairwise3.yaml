# @package _global_
# Pairwise model III: model II with better candidates.
defaults:
  - override /candidates: selected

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
