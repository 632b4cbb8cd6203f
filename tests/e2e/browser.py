"""Headless Chromium on the dashboard."""
import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import staleness_of

from sim.service import wait_for

FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage")


class Browser:
    def __init__(self, profile):
        chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
        assert chromium and driver, "chromium and chromedriver must be on PATH"
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        # As root, Chromium does not start with its sandbox.
        for flag in (*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(driver), options=options)

    def emulate(self, width=1200, scheme="light", height=900):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def use(self, world, token=None):
        """Has `visit` go to that world's service, with that token or none."""
        self.url = world.service.url
        # A page that names its icon. After any other, Chromium asks for /favicon.ico in its own time, and logs the 404.
        self.open(self.url)
        self.driver.execute_script("localStorage.clear()")
        if token:
            self.driver.execute_script("localStorage['nightjar-token'] = arguments[0]", token)

    def visit(self, query="", repo="acme/keeper"):
        self.open(f"{self.url}/?repo={repo}&{query}")

    @contextmanager
    def blocking(self, pattern):
        self.driver.execute_cdp_cmd("Network.enable", {})
        self.driver.execute_cdp_cmd("Network.setBlockedURLs", {"urls": [pattern]})
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})

    @contextmanager
    def holding_intervals(self):
        """Takes the clock from the pages that are opened meanwhile. Gives the function that lets an interval pass."""
        source = "window.setInterval = (tick) => { window.tick = tick; }"
        script = self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        try:
            yield lambda: self.driver.execute_script("window.tick()")
        finally:
            self.driver.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)

    def open(self, url):
        self.driver.get(url)
        self._wait_until_drawn()

    def follow(self, action, replaced="main"):
        """Does something that leads to another page, or that has this one drawn anew."""
        old = self.find(replaced)
        action()
        wait_for(lambda: staleness_of(old)(self.driver), "the next page")
        self._wait_until_drawn()

    def click_link(self, text, within="main"):
        self.follow(self.find(within).find_element(By.PARTIAL_LINK_TEXT, text).click)

    def press(self, text, within="main"):
        next(one for one in self.find_all(f"{within} button") if one.text == text).click()

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector="main"):
        return self.find(selector).text.replace("\N{NO-BREAK SPACE}", " ")

    def wait_for_text(self, text, selector="main"):
        def is_shown():
            try:
                return text in self.text(selector)
            except (NoSuchElementException, StaleElementReferenceException):
                return False  # The page is being drawn anew.

        wait_for(is_shown, f"{text!r} in {selector}")

    def unfold(self):
        self.driver.execute_script("document.querySelectorAll('details').forEach((one) => { one.open = true; })")
        wait_for(lambda: not self.find_all("details > summary:only-child"), "the folded parts")

    def console(self):
        """The warnings and errors since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] in ("WARNING", "SEVERE")]

    def _wait_until_drawn(self):
        wait_for(lambda: self.find_all('main[aria-busy="false"]'), "the page to be drawn")
