"""The real command, on a free loopback port, in a real Chromium."""

import json
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from mocap_studio.formats import registry
from mocap_studio.web.access import TOKEN_VARIABLE
from mocap_studio.web.server import library_of
from tests.builders import assert_same_motion, do

TOKEN = "a+token+for+this+test"
MARKUP = "<img src=x onerror=\"document.title='run'\"> & <b>limps</b>"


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


class Visitor:
    def __init__(self, browser):
        self.browser = browser

    def until(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def part(self, id):
        return self.browser.find_element("id", id)

    def reads(self, id, words):
        self.until(lambda: words in " ".join(self.part(id).text.split()))

    def names(self):
        return self.browser.execute_script("return [...document.querySelectorAll('#takes b')].map(b => b.textContent)")

    def keys(self, *pressed):
        return ActionChains(self.browser).send_keys(*pressed)

    def cut_off(self, *patterns):
        self.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": patterns})


@pytest.fixture
def visitor(browser):
    return Visitor(browser)


@pytest.fixture
def link(url, share):
    return f"{url}?take={library_of([share]).search('walk')[0].id}&token={TOKEN}"


def test_an_open_take_follows_its_file(link, visitor, share, walk):
    visitor.browser.get(link)
    visitor.reads("time", f"of {walk.frames - 1}")
    visitor.keys(Keys.RIGHT).perform()
    visitor.part("scrub").send_keys(Keys.HOME, Keys.RIGHT, Keys.RIGHT)
    registry.write(do(walk, "trim end=19").take, share / "walk.bvh")
    (library := library_of([share])).describe(library.search("walk")[0], status="approved")
    visitor.reads("time", "frame 2 of 19")
    visitor.reads("fields", "approved")
    visitor.reads("fields", "20 frames")
    visitor.part("query").send_keys("approved")
    visitor.until(lambda: visitor.names() == ["walk"])


def test_failed_requests_are_tried_again(link, visitor, tmp_path):
    visitor.cut_off("*/api/*")
    visitor.browser.get(link)
    visitor.reads("veil", "does not answer")
    visitor.cut_off("*/figure", "*/download?*")
    visitor.reads("name", "walk")
    visitor.reads("veil", "Trying again")
    visitor.until(lambda: visitor.names() and visitor.part("format").get_attribute("value") == "BVH (.bvh)")
    visitor.part("convert").click()
    visitor.reads("outcome", "Trying again")
    visitor.cut_off()
    visitor.reads("play", "Pause")
    visitor.until((tmp_path / "downloads" / "walk.bvh").exists)


def test_keys_work_after_a_click_on_any_control(link, visitor):
    visitor.browser.get(link)
    visitor.reads("play", "Pause")
    visitor.part("scrub").click()
    visitor.part("reset").click()
    visitor.keys(" ").perform()
    visitor.reads("play", "Pause")
    visitor.part("scrub").click()
    visitor.until(lambda: len(visitor.names()) == 50)
    visitor.keys(Keys.DOWN).perform()
    visitor.reads("name", "dots")


def test_a_visitor_searches_watches_and_downloads(url, browser, visitor, share, tmp_path):
    until, part, names, keys = visitor.until, visitor.part, visitor.names, visitor.keys

    def picture():
        return browser.execute_script("return document.getElementById('figure').toDataURL()")

    def changes_the_picture(actions):
        before = picture()
        actions.perform()
        until(lambda: picture() != before)

    assert urlsplit(url).hostname == "127.0.0.1"
    browser.get(url)
    browser.find_element("name", "token").send_keys(TOKEN, " ", Keys.ENTER)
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
