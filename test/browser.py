"""The studio as a process, and headless Chromium to click through it."""

import re
import subprocess
from contextlib import contextmanager

from apt_programs import program
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000
LAPTOP = {"width": 1366, "height": 768}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# With no GPU, the pixels of the 3D view would take all the cores. The rest of the page is as it is.
NO_PIXELS = """
for (const call of ["drawElements", "drawArrays", "clear", "blitFramebuffer"])
    WebGL2RenderingContext.prototype[call] = () => {};
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 50);
window.cancelAnimationFrame = clearTimeout;
"""

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = program(names, ("chromium", "fonts-dejavu-core"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@contextmanager
def studio(*words, env=None):
    """Yields the page's address. Asked to end, the studio must do so cleanly."""
    command = ["cartesian-hand", "studio", "--http-port", "0", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
    assert process.returncode == 0


class User:
    """Finds things as a person would, by the words next to them."""

    def __init__(self, browser, url):
        self.page = browser.new_page(viewport=LAPTOP, reduced_motion="reduce")
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.add_init_script(NO_PIXELS)
        self.page.goto(url)
        expect(self.button("STOP")).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).first

    def click(self, name):
        self.button(name).click()
        self._pause()

    def tab(self, name):
        self.page.get_by_text(name, exact=True).first.click()

    def field(self, label):
        line = self.page.locator("label:visible").get_by_text(label, exact=True).last
        nearest = "xpath=ancestor::div[.//input or .//textarea][1]"
        return line.locator(nearest).locator("input:visible, textarea:visible").first

    def type(self, label, value):
        self.field(label).fill(str(value))
        self._pause()

    def choose(self, label, option):
        self.field(label).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self._pause()

    def _pause(self):
        """Of the inputs within 50 ms of another, viser sends only the last, and sends it late."""
        self.page.evaluate("new Promise((resolve) => setTimeout(resolve, 60))")

    def sees(self, words):
        found = self.page.get_by_text(words).locator("visible=true").first
        expect(found).to_be_visible()
        return found

    def cells(self, joint):
        return self.page.locator("tr", has=self.page.get_by_text("%")).filter(has_text=joint)

    def position(self, joint):
        return float(self.cells(joint).locator("td").nth(1).text_content().split()[0])
