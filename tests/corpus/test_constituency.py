import pytest
from nltk.tree import Tree

from mln_bridging.corpus import NO_HEAD
from mln_bridging.corpus.constituency import dependencies


def convert(text):
    tree = Tree.fromstring(text)
    return dependencies(tree, ((form, "") for form, tag in tree.pos() if tag != "-NONE-"), 0)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(NP (NP (DT the) (JJ old) (NN stone) (NN roof)) (PP (IN of) (NP (NNS mills))))",
            "det(roof,the) amod(roof,old) compound(roof,stone) case(mills,of) nmod(roof,mills)",
        ),
        (
            "(NP (NP (NNP Oslo) (POS 's)) (CD two) (NNS inns))",
            "nmod:poss(inns,Oslo) case(Oslo,'s) nummod(inns,two)",
        ),
        (
            "(NP (NP (NNS doors)) (, ,) (NP (NNS walls)) (CC and) (NP (NNS floors)))",
            "punct(walls,,) conj(doors,walls) cc(floors,and) conj(doors,floors)",
        ),
        (
            "(NP (DT the) (NNS doors) (CC and) (NNS walls))",
            "det(doors,the) cc(walls,and) conj(doors,walls)",
        ),
        (
            "(NP (DT the) (NN oil) (CC and) (NN gas) (NN trade))",
            "det(trade,the) compound(trade,oil) cc(gas,and) conj(oil,gas)",
        ),
        (
            "(NP (NP (NNP Ann)) (, ,) (NP (PRP$ our) (NN cook)))",
            "punct(Ann,,) nmod:poss(cook,our) appos(Ann,cook)",
        ),
        (
            "(S (NP-SBJ (NNP Ann)) (VP (MD will) (VP (VB give) (NP (PRP us)) (NP (NN tea)))))",
            "nsubj(give,Ann) aux(give,will) iobj(give,us) obj(give,tea)",
        ),
        (
            "(S (NP (NNS roofs)) (VP (VBP have) (VP (VBN been) (VP (VBN fixed) (NP (-NONE- *))))))",
            "nsubj:pass(fixed,roofs) aux(fixed,have) aux:pass(fixed,been)",
        ),
        (
            "(S (NP (NNS roofs)) (VP (VBP have) (VP (VBN fallen) (PP (IN on) (NP (PRP us))))))",
            "nsubj(fallen,roofs) aux(fallen,have) case(us,on) obl(fallen,us)",
        ),
        (
            "(S (NP (NNP Ann)) (VP (VBZ is) (NP (DT a) (NN cook))))",
            "nsubj(cook,Ann) cop(cook,is) det(cook,a)",
        ),
        (
            "(NP (NP (NN tea)) (SBAR (WHNP (WDT which)) (S (NP (PRP we)) (VP (VBD made)))))",
            "obj(made,which) nsubj(made,we) acl:relcl(tea,made)",
        ),
        (
            "(SINV (S (NP (PRP it)) (VP (VBD fell))) (VP (VBD said)) (NP (NNP Ann)))",
            "nsubj(fell,it) ccomp(said,fell) nsubj(said,Ann)",
        ),
    ],
)
def test_relations(tree, expected):
    words = convert(tree)
    arcs = [f"{w.deprel}({words[w.head].form},{w.form})" for w in words if w.head != NO_HEAD]
    assert " ".join(arcs) == expected
    assert [word.deprel for word in words if word.head == NO_HEAD] == ["root"]


def test_tags_give_word_class_and_number():
    words = convert("(S (NP (PRP They)) (VP (VBD went) (PP (TO to) (NP (NNP Oslo)))))")
    assert [word.upos for word in words] == ["PRON", "VERB", "ADP", "PROPN"]
    assert "Number=Plur" in words[0].feats and words[3].feats == "Number=Sing"
