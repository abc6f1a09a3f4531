"""The page names its measures, lists every kind of difference, and outlasts a reload."""

import pytest
from playwright.sync_api import expect

import mln_bridging
from mln_bridging.corpus.locating import SAMPLE
from mln_bridging.evaluation.outcomes import Verdict

pytestmark = pytest.mark.slow

FILES = sorted(SAMPLE.glob("*.conllu"))


@pytest.fixture(scope="module")
def recognised(quick):
    return mln_bridging.compare(FILES[:10], ["beecher", "rich"], recognize=True, overrides=quick)


def test_recall_is_named_and_recognition_is_given_by_genre(open_report, recognised):
    page = open_report(recognised)
    expect(page.get_by_role("heading", name="Recall of full resolution by genre")).to_be_visible()
    card = page.locator(".card", has_text="Recognition by genre")
    figures = recognised.summary["models"]["rich"]
    for genre, each in figures["recognition_by_genre"].items():
        expect(card.locator("tr", has_text=genre)).to_contain_text(f"{100 * each['f1']:.1f}")
    found = sum(each["gold"] * each["recall"] for each in figures["recognition_by_genre"].values())
    assert found / figures["total"] == pytest.approx(figures["recognition"]["recall"])


def test_missed_anaphors_are_rows_that_recognise_nothing(recognised):
    frame = recognised.to_pandas("predictions").query("model == 'rich'")
    figures = recognised.summary["models"]["rich"]
    assert (frame.verdict != Verdict.SPURIOUS).sum() == figures["total"]
    assert frame.antecedent_start.isna().any()
    again = mln_bridging.compare(FILES[:10], {"again": frame}, recognize=True)
    assert again.summary["models"]["again"]["recognition"] == figures["recognition"]


def test_wrong_relation_types_are_listed(open_report, recognised):
    gold = {each.document.name: each.antecedents.relations for each in recognised.documents}
    wrong = sum(
        each.verdict == Verdict.RIGHT and set(each.relations) != set(gold[name][each.anaphor])
        for name, outcomes in recognised.runs[1].outcomes.items()
        for each in outcomes
    )
    page = open_report(recognised, "view=errors&model=rich")
    page.get_by_role("button", name="wrong relation types").click()
    assert wrong > 0
    expect(page.locator(".entry", has_text="types")).to_have_count(wrong)


def test_a_change_from_one_wrong_answer_to_another_is_listed(open_report, compared):
    first, _, second = (run.outcomes for run in compared.runs)
    changed = sum(
        one.antecedent != other.antecedent and Verdict.RIGHT not in (one.verdict, other.verdict)
        for name in first
        for one, other in zip(first[name], second[name], strict=True)
    )
    page = open_report(compared, "view=disagreements&model=mln2&rival=recency&side=neither")
    expect(page.locator(".entry")).to_have_count(changed)
    assert changed > 0


def test_switching_the_model_keeps_the_list_and_the_place(open_report, compared):
    page = open_report(compared, "view=disagreements&model=mln2&rival=recency&side=model")
    chosen = page.locator(".kinds [aria-pressed=true]")
    expect(chosen).to_contain_text("Only mln2 is right")
    page.evaluate("scrollTo(0, 500)")
    page.get_by_label("Model").select_option("recency")
    expect(page.get_by_role("heading", name="recency against mln2")).to_be_attached()
    expect(chosen).to_contain_text("Only mln2 is right")
    assert page.evaluate("scrollY") == 500


def test_a_reload_keeps_the_scroll_position_and_the_theme(open_report, compared):
    page = open_report(compared)
    page.get_by_role("button", name="Dark theme").click()
    page.evaluate("scrollTo(0, 600)")
    page.reload()
    page.locator("#view > *").wait_for()
    expect(page.get_by_role("button", name="Dark theme")).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("scrollY") == 600


def test_the_page_of_one_document_has_no_interval(open_report):
    results = mln_bridging.compare(FILES[1:4], ["recency", "baseline2"], test=FILES[0])
    expect(open_report(results).locator(".card").first).to_contain_text("no interval")
