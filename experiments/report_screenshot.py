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


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--model", default="pairwise3")
    options.add_argument("--document", default="cabin")
    options.add_argument("--out", type=Path, default=PICTURE)
    chosen = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        models = dict.fromkeys(["recency", "pairwise3", "mln2", chosen.model])
        mln_bridging.compare("sample", list(models), out=scratch)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.5)
        place = f"view=documents&links=all&document={chosen.document}&model={chosen.model}"
        page.goto(f"{Path(scratch, 'report.html').as_uri()}#{place}")
        page.locator(".arrows .arrow").first.wait_for()
        page.screenshot(path=chosen.out)


if __name__ == "__main__":
    main()
