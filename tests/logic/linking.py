"""A program shaped like Table 1, with names of its own, and random evidence for it."""

import numpy as np

from mln_bridging.logic import Evidence, Symbols

DECLARATIONS = """
hidden Picks(bird, tree)
hidden Flocks(bird, bird)
Reaches(bird, tree)
Kin(bird, bird)
Rival(bird, bird)
Fruit(bird, tree, real)
Thorns(bird, tree)
Kind(tree, kind)
"""
LAWS = """
f1: |e : Picks(m, e)| <= 1.
f2: Picks(m, e) => Reaches(m, e).
f3: m != n ^ Flocks(m, n) => Flocks(n, m).
f4: m != n ^ m != l ^ n != l ^ Flocks(m, n) ^ Flocks(n, l) => Flocks(m, l).
f5: m != n ^ Flocks(m, n) ^ Picks(m, e) => Picks(n, e).
f6: m != n ^ Picks(m, e) ^ Picks(n, e) => Flocks(m, n).
"""
MUST_PICK = "must: Reaches(m, e) => EXIST x Picks(m, x).\n"
PLANTED = """
fruit [2 * d]: Fruit(m, e, d) => Picks(m, e)
thorns [-1]: Thorns(m, e) => Picks(m, e)
kin [0.8]: Kin(m, n) => Flocks(m, n)
"""


def evidence(seed, birds=6, trees=8, kin=0.15):
    rng = np.random.default_rng(seed)
    domains = {"bird": [f"M{i}" for i in range(birds)], "tree": [f"E{i}" for i in range(trees)]}

    def table(mask, *kinds):
        return tuple(map(Symbols, map(domains.get, kinds), mask.nonzero()))

    reaches = rng.random((birds, trees)) < 0.7
    tables = {
        "Reaches": table(reaches, "bird", "tree"),
        "Fruit": (*table(reaches, "bird", "tree"), rng.random(reaches.sum())),
        "Thorns": table(rng.random((birds, trees)) < 0.3, "bird", "tree"),
        "Kin": table(np.triu(rng.random((birds, birds)) < kin, 1), "bird", "bird"),
        "Rival": table(np.triu(rng.random((birds, birds)) < kin, 1), "bird", "bird"),
        "Kind": (
            *table(np.ones(trees), "tree"),
            Symbols.of(rng.choice(["Oak", "elm"], trees).tolist()),
        ),
    }
    return Evidence(tables, domains)
