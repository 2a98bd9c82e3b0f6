"""WebKit, which every iPhone uses, and Firefox, driven by Selenium."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

PHONE, PROJECTOR = (390, 800), (1024, 640)
SETTLED = "return !document.querySelector('body .busy') && document.fonts.status === 'loaded'"


def program(*names):
    """Selenium would download whatever it is not told the path of."""
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"These tests need {names[0]} on PATH."
    return found


@contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("-headless")
    options.enable_bidi = True
    service = webdriver.FirefoxService(program("geckodriver"), service_args=["--profile-root", str(folder)])
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit(folder):
    """On a screen in memory, since it has no headless mode. Its toolbar is squeezed to a phone's width."""
    (folder / "gtk-3.0").mkdir()
    (folder / "gtk-3.0/gtk.css").write_text("* { min-width: 0; padding: 0; margin: 0; }", "ascii")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = f":{screen.stdout.readline().strip()}"
            env = os.environ | {"DISPLAY": display, "XDG_CONFIG_HOME": str(folder)}
            service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=env)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


class Tab:
    """A browser's one tab. Whatever looks for something waits for it."""

    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script
        driver.set_script_timeout(180)

    def open(self, address, size=PHONE):
        self.driver.get("about:blank")
        self.resize(*size)
        self.driver.get(address)

    def resize(self, width, height):
        if self.driver.name == "firefox":  # its window cannot be as narrow as a phone
            self.driver.browsing_context.set_viewport(
                context=self.driver.current_window_handle, viewport={"width": width, "height": height}
            )
        else:
            toolbar = self.run("return outerHeight - innerHeight")
            self.driver.set_window_size(width, height + toolbar)
        self.until(lambda: self.run("return innerWidth") == width)

    def until(self, condition):
        passing = (NoSuchElementException, StaleElementReferenceException)
        return WebDriverWait(self.driver, 120, 0.1, passing).until(lambda _: condition())

    def find(self, selector, text=""):
        """The first element that matches, is shown, and has this text in it."""

        def first():
            matches = self.driver.find_elements(By.CSS_SELECTOR, selector)
            return next((each for each in matches if each.is_displayed() and text in each.text), None)

        return self.until(first)

    def reach(self, selector, text=""):
        """The same, in the middle of the screen, once no explorer or font is left to arrive and move it."""
        found = self.find(selector, text)
        self.until(lambda: self.run(SETTLED))
        self.run("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def fits(self):
        return self.run("return document.documentElement.scrollWidth <= innerWidth")

    def wait_for_paint(self):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def screenshot(self, path):
        self.wait_for_paint()
        path.write_bytes(self.driver.get_screenshot_as_png())
