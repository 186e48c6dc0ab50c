"""How large the report is, and how quickly it opens and answers. It needs Chromium."""

import shutil
from pathlib import Path

import numpy as np
from selenium import webdriver

from ..harness import Bench, command, table

_OPENINGS, _CLICKS = 5, 25
# A message that is posted in a frame's callback arrives once that frame is drawn.
_STOPWATCH = """
addEventListener("click", (event) => {
  window.drawn = new Promise((done) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => done(performance.now() - event.timeStamp);
    port2.postMessage(0);
  }));
}, true);
"""
_OPENED = """
new PerformanceObserver((seen) => arguments[0]([
  seen.getEntriesByName("first-contentful-paint")[0]?.startTime,
  performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd,
])).observe({ type: "paint", buffered: true });
"""


def chromium() -> webdriver.Chrome:
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        raise SystemExit("This part needs chromium and chromedriver.")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1440,1040"):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def opening(page: Path) -> list[float]:
    """Return the milliseconds to the first paint, and until clicks work, in a new browser."""
    with chromium() as browser:
        browser.get(page.as_uri())
        return browser.execute_async_script(_OPENED)


def clicking(page: Path, selector: str) -> str:
    """Return the median and worst milliseconds from a click until its frame is drawn."""
    with chromium() as browser:
        browser.get(page.as_uri())
        browser.execute_script(_STOPWATCH)
        times = []
        for trial in range(_CLICKS):
            targets = browser.find_elements("css selector", selector)
            targets[trial % len(targets)].click()
            times.append(browser.execute_script("return window.drawn"))
    return f"{np.median(times):.0f} ms (worst {max(times):.0f})"


def run(bench: Bench) -> None:
    bench.study("train")
    study, page = bench.work / "train.study", bench.work / "train.html"
    command("report", study, page)  # so that the timed runs find kernels and files warm
    lean = command("report", study, bench.work / "lean.html", "--without", "items")[0]
    whole = command("report", study, page)[0]
    painted, ready = np.median([opening(page) for _ in range(_OPENINGS)], axis=0) / 1000
    on_result = clicking(page, "#results .strip:first-child .card")
    table(
        ["The page for PSB train", "Measured", "Floor", "Target"],
        [
            ["Size", f"{page.stat().st_size / 1e6:.1f} MB", "15 MB", "6 MB"],
            ["Opening to first paint", f"{painted:.2f} s", "2 s", "1 s"],
            ["Opening until clicks work", f"{ready:.2f} s", "", ""],
            ["A click on an item to its results", on_result, "100 ms", "30 ms"],
            ["A click on a map to results", clicking(page, ".chosen .map"), "100 ms", "30 ms"],
            ["Writing it", f"{whole:.1f} s", "", ""],
            ["Writing it without the section `items`", f"{lean:.1f} s", "", ""],
        ],
    )
