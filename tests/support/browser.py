"""A headless Chromium, from the system's packages."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait


def chromium(width=1440, height=900, *, scripts=True):
    """With the driver's path given, Selenium downloads nothing."""
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        stop = pytest.fail if os.environ.get("SHAPESCOPE_NEEDS_BROWSER") else pytest.skip
        stop("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    # Chromium's sandbox cannot start as root, as in a container.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "mute-audio"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    made = webdriver.Chrome(options, webdriver.ChromeService(driver))
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    made.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    made.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
    return made


class Reader:
    """Someone who reads a page with the mouse and the keyboard. Parts go by CSS selectors."""

    def __init__(self, browser):
        self.browser = browser

    def open(self, path):
        self.browser.get("about:blank")
        self.browser.get(path.as_uri())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        """The first that matches, scrolled clear of the bar at the top."""
        found = self.until(lambda: self.all(selector))[0]
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def values(self, selector, name="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])"
        return self.browser.execute_script(script, selector, name)

    def shown(self, selector):
        return [each for each in self.all(selector) if each.is_displayed()]

    def until(self, condition):
        return WebDriverWait(self.browser, 20, 0.05).until(lambda _: condition())

    def mouse(self):
        return webdriver.ActionChains(self.browser, duration=0)

    def pick(self, name):
        """Find an item by its name, and click it."""
        field = self.one("#find")
        field.clear()
        field.send_keys(name)
        self.all("#listed .card")[self.values("#listed b").index(name)].click()

    def results(self, space):
        return self.values(f'#results [data-space="{space}"] .card b')
