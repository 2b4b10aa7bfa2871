import json
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import POP, clean_walk, demo_take
from mocap_studio.errors import Cancelled
from mocap_studio.formats import registry
from mocap_studio.model.annotations import AcceptedFinding, NamedRange, Note
from mocap_studio.model.skeleton import Channel
from mocap_studio.pipeline.delivery.delivering import Delivery
from mocap_studio.project.entry import Entry
from mocap_studio.project.storage import write_project
from mocap_studio.review.spec import Spec
from tests.builders import do, oracle_points

WALK = clean_walk(2, 60)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    mocap_studio.save(WALK, "in/walk.bvh")

    def run(line, code=0, spec=""):
        Path("spec.toml").write_text(spec)
        assert main([*line.split(), "--json"]) == code
        return json.loads(capsys.readouterr().out or "null")

    return run


def failed(take):
    return {check["subject"] for check in take["checks"] if check["passed"] is False}


def test_a_folder_is_checked_in_order_past_a_bad_file(command):
    assert command("check in/walk.bvh")["takes"][0]["file"] == str(Path("in/walk.bvh"))
    for number in (1, 2, 10):
        mocap_studio.save(WALK, f"in/take{number}.bvh")
    mocap_studio.save(demo_take(), "in/spoilt.bvh")
    Path("in/broken.bvh").write_text("HIERARCHY")
    found = command("check in", code=1)
    assert [take["name"] for take in found["takes"]] == ["spoilt", "take1", "take2", "take10", "walk"]
    assert [take["passed"] for take in found["takes"]] == [False, True, True, True, True]
    assert len(found["problems"]) == 1 and "broken.bvh" in found["problems"][0]
    listed = [(f["kind"], f["target"]) for f in found["takes"][0]["findings"]]
    assert ("pop", POP.joint) in listed
    assert listed == [(f.kind, f.target) for f in mocap_studio.check(mocap_studio.load("in/spoilt.bvh"))]
    command("check in/broken.bvh", code=2)


def test_someone_elses_file_is_held_to_the_spec(command):
    mocap_studio.save(do(WALK, "rename-joints find=Head to=Skull").take, "rig.bvh")
    spec = "preset='unreal'\nunits='m'\nnaming='s_{index}'\nt_pose='add'\nskeleton='rig.bvh'"
    (take,) = command("check in --spec spec.toml --report r.html", 1, spec)["takes"]
    assert failed(take) == {"Format", "File name", "Rate", "Units", "Up axis", "T-pose", "Skeleton"}
    assert "missing: Skull" in Path("r.html").read_text("utf-8")
    command("check in --report in/walk.bvh", code=2)


@pytest.mark.parametrize("format", ["bvh", "fbx", "amc", "htr"])
def test_a_delivery_passes_a_later_check_and_its_manifest_is_true(command, format):
    spec = f"preset='unreal'\nformat='{format}'\nt_pose='add'\nnaming='s_{{take}}'\n"
    spec += "stages=['cleaned','original','markers']\n[rename]\nHips='pelvis'"
    if format == "amc":  # always Y up
        spec = spec.replace("preset='unreal'", "fps=30")
    command("deliver spec.toml in -o out", spec=spec)
    listed = {file["path"]: file["sha256"] for file in json.loads(Path("out/manifest.json").read_text())["files"]}
    assert listed == {
        p.relative_to("out").as_posix(): sha256(p.read_bytes()).hexdigest() for p in Path("out").glob("*/*")
    }
    cleaned, original = (mocap_studio.load(f"out/{stage}/s_walk.{format}") for stage in ("cleaned", "original"))
    assert (cleaned.fps, original.fps, original.frames) == (30, 60, WALK.frames)
    assert "pelvis" in cleaned.skeleton.names
    command("check out/cleaned --spec spec.toml", spec=spec)


def test_clips_get_their_handles_or_fail(command):
    mocap_studio.save(replace(WALK, name="w", ranges=(NamedRange("a", 40, 60), NamedRange("b", 5, 50))), "p.mocap")
    takes = command("deliver spec.toml p.mocap -o out", 1, "format='bvh'\nhandles=0.5")["takes"]
    assert [failed(take) for take in takes] == [set(), {"Handles"}]
    assert np.allclose(oracle_points(mocap_studio.load("out/w_a.bvh")), oracle_points(WALK)[10:91], atol=1e-3)


def test_a_lower_rate_does_not_hide_a_pop(command):
    mocap_studio.save(demo_take(), "demo.bvh")
    (take,) = command("deliver spec.toml demo.bvh -o out", 1, "preset='unreal'")["takes"]
    (pop,) = (found for found in take["findings"] if found["kind"] == "pop" and found["fails"])
    assert pop["target"] == POP.joint and abs(pop["start"] - POP.start / 4) <= 1


def test_a_writer_that_errs_is_caught(command, monkeypatch):
    write, channel = registry.write, Channel("Hips", "tx")

    def shifted(takes, *rest):
        return write([take.with_curves({channel: take.curves[channel] + 0.1}) for take in takes], *rest)

    monkeypatch.setattr(registry, "write", shifted)
    assert failed(command("deliver spec.toml in -o out", 1, "format='bvh'")["takes"][0]) == {"Positions"}


def test_accepted_faults_pass_and_the_report_keeps_text_as_text(command):
    original = replace(demo_take(), name="<b>x</b> & {{ y }}")
    take = do(original, "euler-repair").take
    mocap_studio.save(take, "p.mocap")
    spec = "format='fbx'\nfps=60\n[rename]\nRightArm='arm_r'"
    command("deliver spec.toml p.mocap -o out", 1, spec)
    accepted = tuple(
        AcceptedFinding(f.kind, f.target, f.start, f.end, "<i>meant</i>") for f in mocap_studio.check(take)
    )
    write_project([replace(take, accepted=accepted, notes=(Note(2, 2, "<u>"),))], Path("p.mocap"))
    (verdict,) = command("deliver spec.toml p.mocap -o out", spec=spec)["takes"]
    assert "arm_r" in [fault["target"] for fault in verdict["accepted"]]
    report = Path("out/report.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt; &amp; {{ y }}" in report and "accepted: &lt;i&gt;meant" in report
    assert "Before and after" in report and take.history[0].label in report
    assert not any(markup in report for markup in ("<b>", "<i>", "<u>", "src=", "://"))
    assert failed(command("deliver spec.toml p.mocap -o out", 1, "approved_only=true\n" + spec)["takes"][0]) == {
        "Status"
    }


def test_only_an_earlier_delivery_is_replaced(command):
    source = Path("in/walk.bvh").read_bytes()
    for _ in range(2):
        assert len(command("deliver spec.toml in -o in/out", spec="format='bvh'")["takes"]) == 1
    Path("in/out/walk.bvh").write_text("mine")
    command("deliver spec.toml in -o in/out", 1, "format='bvh'")
    command("deliver spec.toml in/walk.bvh -o in", 1, "format='bvh'\nfps=30")
    assert (Path("in/out/walk.bvh").read_text(), Path("in/walk.bvh").read_bytes()) == ("mine", source)


def test_a_cancelled_delivery_does_not_pass_and_can_be_run_again(tmp_path):
    entries = [Entry.holding(replace(WALK, name=name)) for name in "ab"]

    def stop(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        Delivery(Spec(format="bvh"), entries, tmp_path).run(stop)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert not manifest["passed"] and "1 of 2" in manifest["problems"][0]
    (again := Delivery(Spec(format="bvh"), entries, tmp_path)).run()
    assert again.passed
    assert {path.name for path in tmp_path.iterdir()} == {"a.bvh", "b.bvh", "manifest.json", "report.html"}


def test_notes_are_counted_unless_they_are_asked_for(command, capsys):
    take = clean_walk(4, 60)
    channel = Channel("Hips", "tz")
    mocap_studio.save(take.with_curves({channel: 0.97 * take.curves[channel]}), "in/drift.bvh")
    findings = command("check in/drift.bvh")["takes"][0]["findings"]
    assert {(one["kind"], one["severity"]) for one in findings} == {("foot-slide", "note")}
    main(["check", "in/drift.bvh"])
    brief = capsys.readouterr().out
    assert f"{len(findings)} foot-slide. --notes" in brief
    assert "slides" not in brief
    main(["check", "in/drift.bvh", "--notes"])
    assert capsys.readouterr().out.count("slides") == len(findings)
    Path("spec.toml").write_text("[limits]\nfoot-slide = 0.5\n")
    assert main(["check", "in/drift.bvh", "--spec", "spec.toml"]) == 1
    assert capsys.readouterr().out.count("Over the spec's limit") == len(findings)


def test_a_fault_without_a_size_is_not_within_a_limit():
    lost = mocap_studio.Finding("gap", "LASI", 0, 90, 0.0, "cm", "warning", "It is missing at the start.")
    spec = Spec(limits={"gap": 5})
    assert (
        not spec.allows(lost) and spec.allows(replace(lost, size=4.0)) and spec.allows(replace(lost, severity="note"))
    )


def test_a_presets_mirror_never_turns_the_body_upside_down(command):
    command("convert in/walk.bvh out.bvh --preset unreal --up y")
    points = mocap_studio.world_positions(take := mocap_studio.load("out.bvh"))
    assert (points[:, take.skeleton.index("Head"), 1] > points[:, take.skeleton.index("Hips"), 1]).all()
