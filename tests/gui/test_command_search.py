from mocap_studio.gui.core.commands import commands_in, plain_text
from mocap_studio.gui.help.glossary import glossary
from mocap_studio.installation import MANUAL


def label_of(action):
    return plain_text(action.text()).rstrip("…")


def test_every_row_of_the_glossary_is_read():
    rows = [line for line in (MANUAL / "glossary.md").read_text(encoding="utf-8").splitlines() if line.startswith("|")]
    assert sum(map(len, glossary().values())) == len(rows) - 2 > 0


def test_each_term_of_the_glossary_finds_its_command_first(user):
    user.command("demo")
    for _, action in commands_in(user.window.menuBar()):
        action.setEnabled(True)
    palette, missed = user.window.menus.palette, {}
    for label, terms in glossary().items():
        for term in terms:
            palette.search.setText(term)
            found = [label_of(action) for action in palette.found]
            if label not in [name for name in found if name == label or not name.lower().startswith(term.lower())][:1]:
                missed[term] = label, found[:3]
    assert not missed


def test_a_term_of_maya_opens_the_operation(user):
    user.command("demo")
    user.command("euler filter")
    assert user.window.operation.form.declaration.name == "euler-repair"


def test_a_panel_that_is_found_comes_to_the_front(user):
    user.command("characterize")
    assert not user.panel("Body").visibleRegion().isEmpty()
    user.command("graph editor")
    assert not user.panel("Curves").visibleRegion().isEmpty()


def test_an_operation_is_found_first_by_its_name_on_the_command_line(user):
    user.command("demo")
    user.command("cycle")
    assert user.window.operation.form.declaration.name == "cycle"
