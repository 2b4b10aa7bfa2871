from mocap_studio.operations.curves.warp import ValueWarp


def test_a_click_in_the_graph_adds_a_point(qtbot):
    from PySide6.QtCore import Qt

    from mocap_studio.gui.panels.parameter_form import ParameterForm
    from mocap_studio.gui.session import Session

    form = ParameterForm(ValueWarp(scale="0.5"), Session())
    qtbot.addWidget(form)
    form.show()
    graph = form.fields["scale"].graph
    qtbot.mouseClick(graph, Qt.MouseButton.LeftButton, pos=graph.point(1, 2).toPoint())
    form.grab().save("/tmp/reduce/f.png")
    assert form.operation().scale == "0:0.5,1:2"
