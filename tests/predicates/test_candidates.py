FAR = "[Ann] lived . [She]=Ann had [a hut] . Rain . [Bo] came . [The roof]>hut fell ."


def candidates(atoms, text, predicate="isLocalCandidate", types=None, **chosen):
    found = atoms(predicate, text, {"candidates": chosen}, **types or {})
    return {f"{anaphor}>{entity}" for anaphor, entity in found}


def test_the_window_counts_sentences_before_the_anaphor_s_own(atoms):
    assert candidates(atoms, FAR, window=2) == {"roof>Bo"}
    assert candidates(atoms, FAR, window=3) == {"roof>Bo", "roof>hut", "roof>Ann"}


def test_the_longest_chains_are_candidates_at_any_distance(atoms):
    assert candidates(atoms, FAR, window=2, salient=0.1) == {"roof>Bo", "roof>Ann"}


def test_a_set_anaphor_takes_only_plural_candidates(atoms):
    text = "[Miners] hid [a gem] in [boots] . [One]>Miners was caught ."
    assert candidates(atoms, text, filters=True) == {"One>Miners", "One>boots"}
    assert len(candidates(atoms, text, filters=False)) == 3


def test_a_sequence_adjective_asks_for_the_same_class(atoms):
    text = "[A van] stood in [a valley] . [The next lorry]>van honked ."
    types = {"van": "object", "valley": "place", "lorry": "object"}
    assert candidates(atoms, text, types=types, filters=True) == {"lorry>van"}


def test_a_filter_that_leaves_nothing_is_ignored(atoms):
    assert candidates(atoms, "[A crew] hid . [One]>crew ran .", filters=True) == {"One>crew"}


def test_the_shared_pool_lends_earlier_anaphors_candidates(atoms):
    text = "[A hut] had [the door]>hut . Rain . Wind . Snow . [Bo] saw [the roof]>hut ."
    assert candidates(atoms, text, shared=True) == {"door>hut", "roof>Bo"}
    assert candidates(atoms, text, "isCandidate", shared=True) == {
        *("door>hut", "roof>Bo", "roof>hut")
    }


def test_the_nearest_mention_ends_last_and_is_the_longest(atoms):
    text = "[Bo] saw [[Ann] 's hut] and [[the roof]>hut beams] ."
    ranks = atoms("recencyRank", text)
    assert sorted(ranks, key=lambda atom: atom[2]) == [
        ("roof", entity, rank) for rank, entity in enumerate(["hut", "Ann", "Bo", "beams"])
    ]
