"""A headless Chromium, from the system's packages."""

import os
import shutil

import pytest
from selenium import webdriver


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
