"""Make docs/report.png: one document of the sample corpus in the report of `compare`.

python experiments/report_screenshot.py
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import mln_bridging

PICTURE = Path(__file__).parent.parent / "docs" / "report.png"


def telling_anaphor(run):
    """The rightly resolved anaphor that has most to show: siblings, and several formulas."""
    right = [
        (
            bool(outcome.support),
            sum(len(option.reasons) for option in outcome.options),
            name,
            outcome.anaphor,
        )
        for name, outcomes in run.outcomes.items()
        for outcome in outcomes
        if outcome.verdict == "right"
    ]
    return max(right)[2:]


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--out", type=Path, default=PICTURE)
    chosen = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        results = mln_bridging.compare("sample", ["recency", "pairwise3", "mln2"], out=scratch)
        document, anaphor = telling_anaphor(results.runs[-1])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 1000}, device_scale_factor=1.5)
        place = f"view=documents&model=mln2&document={document}&anaphor={anaphor}"
        page.goto(f"{Path(scratch, 'report.html').as_uri()}#{place}")
        page.locator(".arrows .arrow").first.wait_for()
        page.screenshot(path=chosen.out)


if __name__ == "__main__":
    main()
