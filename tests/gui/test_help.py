"""The manual, its viewer, and the sheet of keys."""

import re
from html import unescape
from urllib.parse import unquote

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QImage, QTextDocument

from mocap_studio.gui.help.manual import Manual
from mocap_studio.gui.help.viewer import ManualViewer


@pytest.fixture(scope="module")
def manual():
    return Manual()


def top_line(view):
    return view.cursorForPosition(QPoint(30, 10)).block().text()


def test_every_link_and_picture_of_the_manual_resolves(manual):
    pages = {page: manual.html(page) for page in manual.pages}
    links = [(page, *found) for page, html in pages.items() for found in re.findall(r'<(a|img) \w+="([^"]*)"', html)]
    broken = []
    for page, kind, link in links:
        target, _, anchor = manual.resolve(page, unquote(unescape(link))).partition("#")
        if kind == "img":
            fine = not target.startswith("..") and not QImage(str(manual.folder / target)).isNull()
        else:
            fine = link.startswith("https://") or (
                target in pages and (not anchor or f'id="{anchor}"' in pages[target])
            )
        broken += [(page, link)] * (not fine)
    assert len(links) > 300 and not broken
    for section in manual.search("e"):
        assert f'id="{section.anchor}"' in pages[section.page], section.address


def test_the_contents_hold_every_page(tmp_path):
    (tmp_path / "index.md").write_text("# Home\n\n| to | read |\n|---|---|\n| Start | [First](a.md) |\n")
    (tmp_path / "a.md").write_text("# A\n\n<b>text</b>\n```\n# no heading\n```\n## Twice\n## Twice\n")
    (tmp_path / "b.md").write_text("# B\n")
    manual = Manual(tmp_path)
    assert manual.contents() == {"Start": {"a.md": "First"}, "More": {"b.md": "B"}}
    assert [section.anchor for section in manual.search("twice")] == ["twice", "twice-1"]
    assert [section.heading for section in manual.search("no heading")] == ["A"]
    assert "&lt;b&gt;" in manual.html("a.md")


def test_links_search_and_going_back(qtbot, manual):
    viewer = ManualViewer(None, manual)
    qtbot.addWidget(viewer)
    viewer.show()
    view = viewer.view
    view.go("index.md")
    picture = view.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/window.png"))
    assert 400 < picture.deviceIndependentSize().width() < view.width() and not view.horizontalScrollBar().maximum()
    view.anchorClicked.emit(QUrl("reference/formats.md"))
    view.verticalScrollBar().setValue(40)
    view.anchorClicked.emit(QUrl("../methods/speed.md"))
    assert view.page == "methods/speed.md" and viewer.contents.currentItem().text(0) == "Speed"
    viewer.back.trigger()
    assert (view.page, view.verticalScrollBar().value()) == ("reference/formats.md", 40) and viewer.forward.isEnabled()
    qtbot.keyClicks(viewer.search, "unexpected errors\r")
    assert view.address == "reference/preferences.md#unexpected-errors" and view.extraSelections()
    qtbot.keyClicks(viewer.search, " zzzz\r")
    assert viewer.count.text() == "Nothing found"


def test_f1_goes_to_the_open_operation(user):
    user.window.open_demo()
    user.press("S", "F1")
    viewer = user.window.menus.help.viewer
    assert viewer.isVisible() and (viewer.view.page, top_line(viewer.view)) == ("reference/operations.md", "smooth")
    assert user.window.operation.is_open


def test_the_sheet_shows_the_present_keys_and_saves(user, tmp_path):
    user.press("Ctrl+/")
    sheet, keymap = user.window.menus.help.sheet, user.window.menus.keymap
    keymap.assign(keymap.bindings["operation.mirror"], ("Ctrl+<",))
    text = sheet.view.toPlainText()
    assert sheet.isVisible() and "Mirror\nCtrl+<" in text and "Orbit" in text
    assert all(binding.title in text for binding in keymap.bindings.values() if binding.keys)
    sheet.save(tmp_path / "keys.html")
    sheet.save(tmp_path / "keys.pdf")
    assert "Ctrl+&lt;" in (tmp_path / "keys.html").read_text(encoding="utf-8")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "keys.pdf").read_bytes())) == 1
