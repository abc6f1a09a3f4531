"""How strongly two things go together, from their joint count, their own counts and the total."""

import math


def root_log_likelihood(joint: int, left: int, right: int, total: int) -> float:
    """The square root of Dunning's G-squared; negative if the pair is rarer than chance.

    >>> round(root_log_likelihood(10, 20, 30, 1000), 2), root_log_likelihood(1, 10, 10, 100)
    (6.82, 0.0)
    """
    from nltk.metrics import BigramAssocMeasures

    if joint * total == left * right:
        return 0.0
    ratio = BigramAssocMeasures.likelihood_ratio(joint, (left, right), total)
    return math.copysign(math.sqrt(max(ratio, 0.0)), joint * total - left * right)


def pointwise_information(joint: int, left: int, right: int, total: int) -> float:
    """PMI, in bits.

    >>> pointwise_information(4, 10, 10, 100)
    2.0
    """
    return math.log2(joint * total / (left * right))
