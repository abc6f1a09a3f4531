"""The size of a report, and how long Chromium takes until each view can be used.

    python experiments/report_speed.py RESULTS_FOLDER/report.html [--corpus CORPUS]

With a corpus, the page is first written there from `compare`, and its rendering is timed.
Each view is opened in a new tab. The clock stops at the first frame that shows it.
"""

import argparse
import shutil
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import mln_bridging
from mln_bridging.report.html import render_report

VIEWS = ("results", "documents", "errors", "disagreements", "weights", "tables")
AFTER_NEXT_FRAME = """async () => {
  do await new Promise(requestAnimationFrame); while (!document.querySelector("#view > *"));
  await new Promise((done) => setTimeout(done));
  return performance.now() / 1000;
}"""


def seconds_to_open(browser, address):
    with browser.new_page(viewport={"width": 1360, "height": 860}, offline=True) as page:
        page.goto(address)
        return page.evaluate(AFTER_NEXT_FRAME)


def write_report(corpus, file):
    results = mln_bridging.compare(corpus)
    print(results.accuracy)  # The scores are computed off the clock.
    started = time.process_time()
    page = render_report(results)
    print(f"{'rendering':<14}{time.process_time() - started:5.2f} s of CPU")
    file.write_text(page, encoding="utf-8")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("report", type=Path)
    options.add_argument("--repeats", type=int, default=3)
    options.add_argument("--corpus")
    chosen = options.parse_args()
    if chosen.corpus:
        write_report(chosen.corpus, chosen.report)
    print(f"{'size':<14}{chosen.report.stat().st_size / 1e6:5.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for view in VIEWS:
            address = f"{chosen.report.resolve().as_uri()}#view={view}"
            times = [seconds_to_open(browser, address) for _ in range(chosen.repeats)]
            print(f"{view:<14}{median(times):5.2f} s (at most {max(times):.2f})", flush=True)


if __name__ == "__main__":
    main()
