"""The pages of `ablate`, `resolve` and recognition runs, and those with little to show."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import mln_bridging
from mln_bridging.corpus import Layer, Link, Span, Word, build_document
from mln_bridging.evaluation.experiment import Run
from mln_bridging.evaluation.outcomes import Outcome, Verdict


def visit_every_tab(page):
    tabs = page.locator("nav button").all_inner_texts()
    for tab in tabs:
        page.locator("nav").get_by_text(tab).click()
        expect(page.locator("nav [aria-current]")).to_have_text(tab)
        assert not {"undefined", "NaN", "null"} & set(page.locator("main").inner_text().split())
    return tabs


def with_documents(results, documents, outcomes):
    corpus = replace(results.corpus, documents=tuple(documents))
    return replace(results, corpus=corpus, runs=[Run(results.runs[0].resolver, outcomes, [])])


@pytest.fixture(scope="module")
def resolved(quick):
    model = mln_bridging.train("sample", "mln2", overrides=quick)
    return mln_bridging.resolve("sample", model, probabilities=True)


def test_an_ablation_leads_with_the_changes(open_report, quick):
    results = mln_bridging.ablate("sample", "mln2", ["f14", "siblings"], overrides=quick)
    page, tests = open_report(results), results.summary["comparisons"]
    expect(page.locator("#view h2").first).to_have_text("Change in accuracy")
    row = page.locator(".ablation tr", has_text="without f14")
    expect(row).to_contain_text("isTopRelativeRankPrepPattern")
    change = row.locator(".figure").inner_text().replace("\u2212", "-")
    assert float(change) == pytest.approx(100 * tests[0]["change"], abs=0.051)
    expect(page.locator(".ablation tr", has_text="without siblings")).to_contain_text("f8, f9, f10")
    row.get_by_role("button").last.click()
    expect(page.locator("[aria-pressed=true]")).to_contain_text("Only mln2 is right")
    expect(page.locator(".entry")).to_have_count(tests[0]["only_first"])
    visit_every_tab(page)


def test_resolve_shows_its_links_and_nothing_of_the_gold_ones(open_report, resolved):
    page = open_report(resolved, "document=cabin")
    outcomes = resolved.runs[0].outcomes["cabin"]
    expect(page.locator(".arrows .arrow")).to_have_count(len(outcomes))
    expect(page.locator(".panel")).to_contain_text(f"probability {outcomes[0].probability:.2f}")
    assert "gold" not in page.locator("main").inner_text().lower()
    assert visit_every_tab(page) == ["Documents", "Weights", "Record"]


@pytest.mark.parametrize(
    ("forms", "message"), [([], "has no words"), (["Hello"], "There are no anaphors")]
)
def test_a_text_with_nothing_to_resolve(open_report, resolved, forms, message):
    document = build_document("note", list(map(Word, forms)), [0] * len(forms), [])
    page = open_report(with_documents(resolved, [document], {"note": []}))
    expect(page.locator("main")).to_contain_text(message)
    page.keyboard.press("j")
    visit_every_tab(page)


def test_a_long_text_is_spaced_as_prose_and_its_anaphor_can_be_found(open_report, resolved):
    forms = ["She", "said", '"', "well", "-", "known", '"', "."]
    words = [Word(form) for form in forms * 100]
    spans = [Span(0, 0), Span(792, 792)]
    document = build_document("long", words, range(0, 800, 8), spans, anaphors=[1])
    outcome = Outcome(1, 0, Verdict.UNJUDGED, False, [], [])
    page = open_report(with_documents(resolved, [document], {"long": [outcome]}))
    expect(page.locator(".sentences li").nth(1)).to_have_text('She said "well-known".')
    expect(page.locator(".sheet .badge")).not_to_be_in_viewport()
    page.get_by_role("button", name="Scroll to it").click()
    expect(page.locator(".sheet .badge")).to_be_in_viewport()


def test_no_documents(open_report, resolved):
    page = open_report(with_documents(resolved, [], {}))
    expect(page.locator("main")).to_contain_text("There are no documents")
    visit_every_tab(page)


def test_antecedents_that_are_no_mentions(open_report, compared):
    words = [Word(form) for form in ("It", "burned", "the", "smoke", "the", "rest")]
    links = [Link(0, None, span=(1, 1))]
    document = build_document(
        "fire", words, [0], [Span(2, 3), Span(4, 5)], anaphors=[0, 1], links=links
    )
    outcomes = [
        Outcome(anaphor, None, Verdict.NOT_A_CANDIDATE, False, [], []) for anaphor in (0, 1)
    ]
    page = open_report(with_documents(compared, [document], {"fire": outcomes}), "view=documents")
    expect(page.locator("[data-role=gold]")).to_have_text("burned")
    page.keyboard.press("j")
    expect(page.locator(".panel dd")).to_have_text(["none", "none"])
    assert "Disagreements" not in visit_every_tab(page)


def test_the_page_says_what_makes_its_figures_doubtful(open_report, compared, tmp_path, quick):
    page = open_report(compared)
    expect(page.locator(".caveats")).to_contain_text("The sample is model-labelled")

    mln_bridging.train("sample", "baseline2", out=tmp_path / "seen", overrides=quick)
    results = mln_bridging.compare("sample", [tmp_path / "seen"], overrides=quick)
    first, *rest = results.documents
    bare = replace(first, document=replace(first.document, layers=frozenset({Layer.WORDS})))
    corpus = replace(results.corpus, documents=(bare, *rest), skipped=2)
    open_report(replace(results, corpus=corpus)).reload()
    for caveat in ("no trees in 1 of", "broken: 2 documents", "it learned from 24 of these texts"):
        expect(page.locator(".caveats")).to_contain_text(caveat)


def test_recognition_shows_f1_and_spurious_anaphors(open_report, quick):
    results = mln_bridging.compare("sample", ["beecher"], recognize=True, overrides=quick)
    page, figures = open_report(results), results.summary["models"]["beecher"]
    expected = [f"{100 * figures[task]['f1']:.1f}" for task in ("full_resolution", "recognition")]
    expect(page.locator(".figure")).to_have_text(expected)
    page.get_by_role("button", name="Errors", exact=True).click()
    for cause in (Verdict.SPURIOUS, Verdict.PRUNED):
        page.locator(".kinds").get_by_text(cause).click()
        expect(page.locator(".entry")).to_have_count(min(100, figures["errors"][cause]))
        expect(page.locator(".panel h3")).to_contain_text(cause)
    visit_every_tab(page)
