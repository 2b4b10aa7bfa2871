"""The report, read as its client would: only the text that is printed counts."""

import html
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.installation import MANUAL
from mocap_studio.model.skeleton import Channel, Joint, Skeleton
from mocap_studio.review.detectors.registry import BUILT_IN
from mocap_studio.review.explanations import against_the_limit, kind_named
from mocap_studio.review.findings import Finding
from mocap_studio.review.pictures import pictures, telling_frames
from mocap_studio.review.report import write_report
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import validate
from tests.builders import do, frozen, marker_take

WALK = clean_walk(2, 60)


def printed(report):
    body = re.sub(r"<svg.*?</svg>", "", Path(report).read_text("utf-8").partition("<body>")[2], flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture
def studio(tmp_path):
    for name, take in {"day1/walk": WALK, "day2/walk": WALK, "day2/spoilt": demo_take()}.items():
        (tmp_path / "secret client" / name).parent.mkdir(parents=True, exist_ok=True)
        mocap_studio.save(take, tmp_path / "secret client" / f"{name}.bvh")
    (tmp_path / "secret client" / "day2" / "torn.bvh").write_text("HIERARCHY")
    (tmp_path / "secret client" / "empty").mkdir()
    (tmp_path / "spec.toml").write_text("format='bvh'\nnaming='{take}_{index}'\n[limits]\npop=2")
    return tmp_path / "secret client"


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("command", ["check", "deliver"])
def test_every_take_is_counted_and_told_apart_and_no_other_folder_is_named(studio, command, relative, monkeypatch):
    monkeypatch.chdir(studio.parent)
    inputs = [str(Path(studio.name if relative else studio, name)) for name in ("day1", "day2", "empty")]
    flags = ["--spec", "spec.toml", "--report", "report.html"] if command == "check" else ["-o", "."]
    assert main([command, *["spec.toml"] * (command == "deliver"), *inputs, *flags]) == 1
    text = printed("report.html")
    assert "of 4 takes pass" in text and "File: torn.bvh" in text and "empty: holds no takes" in text
    assert "walk (day1/walk.bvh)" in text and "walk (day2/walk.bvh)" in text
    assert "secret" not in text and studio.parent.name not in text


def test_failures_come_first_and_every_finding_is_told_in_words(studio, tmp_path):
    (tmp_path / "spec.toml").write_text("[limits]\npop=2\nflip='any'")
    files = [str(studio / "day1" / "walk.bvh"), str(studio / "day2" / "spoilt.bvh")]
    main(["check", *files, "--spec", str(tmp_path / "spec.toml"), "--report", str(tmp_path / "r.html")])
    text = printed(tmp_path / "r.html")
    assert text.index("Fail spoilt") < text.index("Pass walk")
    assert text.index("Fails Pop") < text.index("Allowed Flip")
    assert "the spec allows up to 2 cm." in text
    for finding in mocap_studio.check(mocap_studio.load(files[1])):
        assert finding.message in text and kind_named(finding.kind).meaning in text


@pytest.mark.parametrize(
    ("limit", "size", "severity", "words"),
    [
        (0.5, 0.5004, "note", "It measures 0.5004 cm; the spec allows up to 0.5 cm."),
        (5, 0, "warning", "It has no size to measure; the spec allows up to 5 cm."),
        ("none", 0, "note", "A note; the spec allows nothing of this kind."),
        (
            "warnings",
            40,
            "error",
            "An error that measures 40.00 cm; the spec allows no errors of this kind. Errors start at 30 cm.",
        ),
        ("warnings", 4, "warning", "A warning, which the spec allows."),
    ],
)
def test_a_limit_is_given_with_its_unit(limit, size, severity, words):
    assert against_the_limit(Finding("gap", "a", 0, 1, size, "cm", severity, ""), Spec(limits={"gap": limit})) == words


@pytest.mark.parametrize("kind", sorted({kind for detector in BUILT_IN for kind in detector.kinds}))
def test_the_key_agrees_with_the_manual(kind):
    row = re.search(rf"^\| `{kind}` .*", (MANUAL / "reference" / "findings.md").read_text("utf-8"), re.MULTILINE)[0]
    assert kind_named(kind).unit
    assert re.findall(r"[\d.]+ cm", kind_named(kind).error_from) == [
        f"{number} cm" for number in re.findall(r"\d[\d.]*", row.split("|")[5])
    ]


@pytest.mark.parametrize("preset", ["unreal", "unity", "lightwave"])
@pytest.mark.parametrize("up", ["y", "z"])
def test_a_file_that_was_not_made_for_the_preset_is_not_upended(tmp_path, preset, up):
    mocap_studio.save(mocap_studio.apply(WALK, "convert-space", up=up).take, tmp_path / "a.bvh")
    (tmp_path / "spec.toml").write_text(f"preset='{preset}'")
    main(
        ["check", str(tmp_path / "a.bvh"), "--spec", str(tmp_path / "spec.toml"), "--report", str(tmp_path / "r.html")]
    )
    assert "floor" not in printed(tmp_path / "r.html").lower()


def test_a_root_on_the_floor_and_its_ik_goals_are_not_drawn():
    joints = [replace(joint, parent=joint.parent + 1) for joint in WALK.skeleton.joints]
    goals = [Joint("ik_root", 0, (0, 0, 0)), Joint("ik_goal", len(joints) + 1, (0, 90, 40))]
    helpers = [replace(joint, channels=()) for joint in (Joint("Root", -1, (0, 0, 0)), *goals)]
    rooted = replace(WALK, skeleton=Skeleton((helpers[0], *joints, *helpers[1:])))
    (plain,), (drawn,) = (pictures(take, [(100, "", "")]) for take in (WALK, rooted))
    ours, theirs = (np.array(re.findall(r"[\d.]+", one.figure), float).reshape(-1, 4) for one in (drawn, plain))
    assert np.allclose(ours, theirs[1:], atol=0.11)  # but for the dot of the hips


def test_messages_name_the_frames_of_the_delivered_file(tmp_path):
    take, channel = clean_walk(6, 120), Channel("Hips", "tz")
    mocap_studio.save(take.with_curves({channel: 0.97 * take.curves[channel]}), tmp_path / "drift.bvh")
    (tmp_path / "spec.toml").write_text("format='bvh'\nfps=30\n[limits]\nfoot-slide=0.5")
    main(["deliver", str(tmp_path / "spec.toml"), str(tmp_path / "drift.bvh"), "-o", str(tmp_path / "out")])
    ends = re.findall(r"worst of \d+ on frames \d+–(\d+)", printed(tmp_path / "out" / "report.html"))
    assert 120 < max(map(int, ends)) <= 180


def test_markers_are_pictured_where_they_are_seen():
    take = marker_take(100, 30)
    late = {channel: np.where(np.arange(100) < 60, np.nan, curve) for channel, curve in take.curves.items()}
    assert telling_frames(take.with_curves(late), 2) == [60, 99]


@pytest.mark.parametrize(("media", "width"), [("screen", 340), ("print", 680)])
def test_a_long_name_widens_neither_a_phone_nor_the_paper(browser, tmp_path, media, width):
    verdict = validate(replace(demo_take(), name="long_name" * 20), Spec())
    write_report(tmp_path / "r.html", "Check", Spec(), [replace(verdict, files=(verdict.name,))])
    browser.get((tmp_path / "r.html").as_uri())
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert browser.find_element("css selector", "td.fails").is_displayed()


def test_a_length_in_the_takes_frames_is_given_in_seconds_at_another_rate():
    take = frozen(clean_walk(3, 120), (100, 117))
    verdict = validate(do(take, "resample fps=30").take, Spec(), False, edited=take)
    (message,) = {ruling.finding.message for ruling in verdict.rulings if ruling.finding.kind == "freeze"}
    assert re.search(r"0\.1\d s", message) and not re.search(r"\d frames", message)
