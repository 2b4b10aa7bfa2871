"""The real command, on a free loopback port, in a real Chromium."""

import json
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from mocap_studio.formats import registry
from mocap_studio.web.access import TOKEN_VARIABLE
from mocap_studio.web.server import library_of
from tests.builders import assert_same_motion

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and chromedriver on the PATH")
TOKEN = "a token for this test"
MARKUP = "<img src=x onerror=\"document.title='run'\"> & <b>limps</b>"
QUIET = ["disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "no-first-run"]


@pytest.fixture
def url(share):
    for number in range(50):
        shutil.copy(share / "dots.trc", share / f"more_{number}.trc")
    library = library_of([share])
    library.refresh(quick=True)
    library.describe(library.search("walk")[0], description=MARKUP)
    command = [sys.executable, "-m", "mocap_studio", "serve", str(share), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {TOKEN_VARIABLE: TOKEN}
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@pytest.fixture
def browser(tmp_path, monkeypatch):
    from selenium import webdriver

    monkeypatch.setenv("SE_OFFLINE", "true")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    as_root = ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in ["headless", "disable-gpu", "disable-dev-shm-usage", "no-proxy-server", *QUIET, *as_root]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--window-size=1366,768")
    options.add_experimental_option("prefs", {"download.default_directory": str(tmp_path / "downloads")})
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        yield browser


def test_a_visitor_searches_watches_and_downloads(url, browser, share, tmp_path):
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.ui import Select, WebDriverWait

    def until(condition):
        WebDriverWait(browser, 60, 0.05).until(lambda _: condition())

    def part(id):
        return browser.find_element("id", id)

    def names():
        return browser.execute_script("return [...document.querySelectorAll('#takes b')].map(b => b.textContent)")

    def picture():
        return browser.execute_script("return document.getElementById('figure').toDataURL()")

    def changes_the_picture(actions):
        before = picture()
        actions.perform()
        until(lambda: picture() != before)

    def keys(*pressed):
        return ActionChains(browser).send_keys(*pressed)

    assert urlsplit(url).hostname == "127.0.0.1"
    browser.get(url)
    browser.find_element("name", "token").send_keys(TOKEN, Keys.ENTER)
    until(lambda: len(names()) == 50)
    part("next").click()
    until(lambda: len(names()) == 2)

    keys("/", "limps").perform()
    until(lambda: names() == ["walk"])
    keys(Keys.DOWN).perform()
    until(lambda: part("play").text == "Pause" and part("description").text == MARKUP)
    changes_the_picture(ActionChains(browser))
    assert browser.title == "walk · Mocap Studio"
    assert not browser.find_elements("css selector", "#takes img, #take img")

    keys(" ").perform()
    assert part("play").text == "Play"
    part("scrub").send_keys(Keys.HOME)
    changes_the_picture(keys(Keys.RIGHT))
    assert "frame 1 of" in " ".join(part("time").text.split())
    changes_the_picture(ActionChains(browser).drag_and_drop_by_offset(part("figure"), 80, 10))
    changes_the_picture(ActionChains(browser).key_down(Keys.SHIFT).send_keys(Keys.LEFT).key_up(Keys.SHIFT))

    until(lambda: part("format").get_attribute("value") == "BVH (.bvh)")
    part("convert").click()
    until((tmp_path / "downloads" / "walk.bvh").exists)
    assert_same_motion(*(registry.read(folder / "walk.bvh").takes[0] for folder in (share, tmp_path / "downloads")))
    Select(part("preset")).select_by_value("OpenSim")
    part("convert").click()
    until(lambda: "TRC cannot hold rotations" in part("outcome").text)

    browser.get(f"{url}?take={library_of([share]).search('dots')[0].id}")
    until(lambda: part("play").text == "Pause" and part("name").text == "dots")
    changes_the_picture(ActionChains(browser))
    until(lambda: part("format").get_attribute("value") == "TRC (.trc)")
    Select(part("format")).select_by_visible_text("BVH (.bvh)")
    part("convert").click()
    until(lambda: "BVH can hold nothing of dots" in part("outcome").text)

    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {one["params"]["request"]["url"] for one in events if one["method"] == "Network.requestWillBeSent"}
    assert {urlsplit(one).netloc for one in asked if one.startswith(("http", "ws"))} == {urlsplit(url).netloc}
    assert [entry for entry in browser.get_log("browser") if entry["source"] in ("javascript", "security")] == []
