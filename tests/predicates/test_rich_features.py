from math import log

import pytest


def cases(found, anaphor, entity):
    return {case for *pair, case in found if pair == [anaphor, entity]}


@pytest.mark.parametrize(
    ("phrase", "kind"),
    [
        ("other/ADJ cities/NOUN", "Comparative"),
        ("the next/ADJ stop/NOUN", "Ordered"),
        ("two/NUM", "Partitive"),
        ("Lyon/PROPN", "Name"),
        ("the roof/NOUN", "Definite"),
        ("a door/NOUN", "Indefinite"),
        ("residents/NOUN", "Bare"),
    ],
)
def test_the_anaphor_s_kind(atoms, phrase, kind):
    assert [k for _, k in atoms("anaphorKind", f"[Paris] won . [{phrase}]>Paris lost .")] == [kind]


@pytest.mark.parametrize(
    ("entity", "anaphor", "relation"),
    [
        ("a car/NOUN", "the bumper/NOUN", "Part"),
        ("some dogs/NOUN", "a poodle/NOUN", "Hyponym"),
        ("a king/NOUN", "the queen/NOUN", "Opposite"),
        ("a violin/NOUN", "a cello/NOUN", "Sister"),
        ("a ship/NOUN", "the crew/NOUN", "DefinedByEntity"),
        ("one city/NOUN", "other cities/NOUN", "SameHead"),
    ],
)
def test_lexical_links(atoms, entity, anaphor, relation):
    text = f"[{entity}]=x and [an idea/NOUN] came . [{anaphor}]>x went ."
    found = atoms("lexicalLink", text)
    assert {name for _, name, case in found if case == relation} == {entity.split()[1][:-5]}


@pytest.mark.parametrize("name", ["glossSimilarity", "taxonomySimilarity"])
def test_related_nouns_are_more_similar(atoms, name):
    text = "[A guitar/NOUN] and [a theory/NOUN] came . [The violin/NOUN]>guitar went ."
    similarity = {entity: value for _, entity, value in atoms(name, text)}
    assert 1 >= similarity["guitar"] > similarity["theory"] >= 0


def test_salience_fades_by_the_sentence(atoms):
    text = "[Rome] fell . [Rome] rose . [Ann] came . [The walls]>Rome stood ."
    assert atoms("activation", text, {"candidates": {"window": None}}) == {
        ("walls", "Rome", round(log(1 + 1 / 8 + 1 / 4), 3)),
        ("walls", "Ann", round(log(1 + 1 / 2), 3)),
    }
    assert atoms("distanceBand", text) == {("walls", "Rome", "Two"), ("walls", "Ann", "Previous")}


def test_prominence_tells_the_topic_from_the_latest(atoms):
    text = "[Rome] fell . [Rome/PROPN:nsubj@took] took [Gaul] . [The walls]>Rome stood ."
    found = atoms("prominence", text)
    assert cases(found, "walls", "Rome") >= {"MostMentioned", "TopicOfSegment", "SubjectBefore"}
    assert cases(found, "walls", "Gaul") >= {"Latest", "Singleton", "EndsBefore"}
    assert not {"Latest", "Singleton"} & cases(found, "walls", "Rome")


def test_syntactic_links(atoms):
    text = (
        "[Ann/PROPN:nsubj@broke] broke/VERB [a:det@leg leg/NOUN:obj@broke]>Ann . "
        "[Fruits/NOUN:nsubj@rot] like:case@pears [pears/NOUN:nmod@Fruits]>Fruits rot/VERB ."
    )
    found = atoms("syntacticLink", text)
    assert "ClauseSubject" in cases(found, "leg", "Ann")
    assert cases(found, "pears", "Fruits") >= {"Exemplified", "Governs"}
    assert not cases(found, "pears", "Ann")


def test_conjoined_anaphors_are_siblings_and_far_ones_are_not(atoms):
    text = (
        "[A house] burned . [Doors/NOUN:nsubj@fell]>house and [walls/NOUN:conj@Doors]>house fell . "
        + "Time passed . " * 7
        + "[The ash]>house cooled ."
    )
    found = atoms("siblingCue", text)
    assert cases(found, "Doors", "walls") >= {"Conjoined", "SameSentence", "SameGovernor"}
    assert {later for _, later, _ in found} == {"walls"}


def test_a_mention_s_setting(atoms):
    text = "[Ann] has [a car/NOUN] . [[Her]=Ann sister/NOUN]>Ann has no [car/NOUN]=other>car ."
    found = atoms("anaphorSetting", text)
    assert found >= {("sister", "HoldsOldEntity"), ("car", "HeadBefore"), ("car", "Negated")}
    assert not found & {("sister", "HeadBefore"), ("sister", "Negated"), ("car", "HoldsOldEntity")}
