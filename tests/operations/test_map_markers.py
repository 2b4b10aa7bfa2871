import json
from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.markers.marker_sets import landmarks, subjects, subjects_among
from mocap_studio.algorithms.markers.marker_sets.catalogue import marker_sets
from mocap_studio.algorithms.markers.marker_sets.suggesting import suggested_roles
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.demo.markers import CMU_NAMES, worn_markers
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.model.channels import FILLED
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.actors.uniting import unite
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.operations.solving.map_markers import MapMarkers
from mocap_studio.project.storage import read_takes
from tests.builders import CORPUS, do

WORN = worn_markers(clean_walk(seconds=2))
ROLES = subjects(WORN)[0].roles
BODIES = sorted((CORPUS / "bodies").glob("*.trc"))


def prefixed(take, prefix):
    return renamed(take, {name: prefix + name for name in take.markers})


def with_fill(take=WORN):
    filled = np.zeros((1, take.frames), bool)
    filled[0, 20:40] = True
    return with_markers(take, ["LTHI"], marker_positions(take, names=["LTHI"]), filled)


@pytest.mark.parametrize("marker_set", marker_sets(), ids=lambda one: one.title)
def test_every_set_is_symmetric_and_is_told_from_the_others_by_its_names(marker_set):
    assert set(marker_set.roles.values()) <= landmarks().keys()
    limbs = {role for role in marker_set.roles.values() if landmarks()[role].segment.startswith("left")}
    assert {role.replace("left", "right") for role in limbs} <= set(marker_set.roles.values())
    assert [one.marker_set for one in subjects_among(tuple(marker_set.roles), {})] == [marker_set.title]


@pytest.mark.parametrize("form", ["{}:{}", "{}_{}", "{}.{}", "{} {}", "{}-{}", "{}{}"])
@pytest.mark.parametrize("case", [str, str.lower])
def test_performers_are_told_apart_by_any_prefix(form, case):
    people = ("Al", "Al_2", "Carl")
    names = [form.format(who, case(name)) for who in people for name in (*CMU_NAMES, "Extra")]
    found = subjects_among((*names, "*12", "Unlabeled 3", "Sword:Tip"), {})
    assert tuple(one.name for one in found) == people
    for one in found:
        assert list(one.roles.values()) == list(ROLES.values())
        assert one.unknown == (form.format(one.name, case("Extra")),)


def test_a_name_means_what_its_set_says():
    menache = ("C7", "T1", "T7", "SACRUM", "LHIP", "RHIP", "LEKNEE", "LTOE", "LFINGERS")
    (found,) = subjects_among(menache, {})
    assert (found.roles["C7"], found.roles["LTOE"], found.unknown) == ("notch", "left-toe-tip", ())
    assert (ROLES["C7"], ROLES["LTOE"]) == ("neck-base", "left-forefoot")


def test_model_outputs_are_ignored_and_names_of_other_sets_understood():
    outputs = ("LFEO", "LFEA", "PELO", "LKneeAngles", "RHipMoment", "CentreOfMass", "LHJC")
    (found,) = subjects_among(("LASI", "RASI", "SACR", "LTIB", "LHEL", *outputs), {})
    assert (found.marker_set, found.roles["LHEL"], len(found.roles)) == ("Plug-in Gait", "left-heel", 5)
    assert not found.unknown


@pytest.mark.parametrize("path", BODIES, ids=lambda path: path.stem)
def test_the_roles_of_real_bodies_agree_with_their_geometry(path):
    take = registry.read(path).takes[0]
    (found,) = subjects(take)
    assert len(found.roles) == len(take.markers)
    points = marker_positions(take, slice(0, None, 5)) * take.space.cm_per_unit
    segments = np.array([landmarks()[role].segment for role in found.roles.values()])
    for segment in set(segments):
        own = points[:, segments == segment]
        assert np.nanstd(np.linalg.norm(own[:, :, None] - own[:, None], axis=0), axis=2).max() < 4, segment


def test_the_users_role_overrules_the_set_until_it_is_automatic_again():
    take = renamed(WORN, {"LANK": "odd"})
    mapped = do(take, "map-markers names=odd=Left_Heel,c7=none").take
    (found,) = subjects(mapped)
    assert (found.roles["odd"], found.roles["LHEE"], found.unknown) == ("left-heel", "left-foot", ())
    assert "C7" not in found.roles
    assert subjects(do(mapped, "map-markers names=odd=auto,C7=auto").take) == subjects(take)


def test_mistakes_are_named():
    with pytest.raises(MocapError, match="left-heel"):
        do(WORN, "map-markers names=LHEE=left-hel")
    result = do(WORN, "map-markers names=LHEX=left-heel")
    assert result.take is WORN
    assert "no marker named LHEX" in result.warnings[0]
    assert "one place" in do(WORN, "map-markers names=LHEE=crown,RHEE=crown").warnings[0]


def test_a_set_of_ones_own_serves_two_performers():
    own = renamed(WORN, {name: f"p{number}q" for number, name in enumerate(WORN.markers)})
    assert not subjects(own)
    pairs = ",".join(f"{name}={role}" for name, role in zip(own.markers, ROLES.values()))
    both = do(unite(prefixed(own, "A:"), prefixed(own, "B:")), f"map-markers names={pairs}").take
    assert [(one.name, one.marker_set, len(one.roles)) for one in subjects(both)] == [(n, "Custom", 41) for n in "AB"]
    assert MapMarkers().pair_table(both).portable == dict(zip(own.markers, ROLES.values()))


def test_suggestions_find_the_segment_and_leave_a_still_point_alone():
    hidden = {"LTHI": "odd-a", "RHEE": "odd-b", "LFHD": "odd-c", "RBWT": "odd-d"}
    take = with_markers(renamed(WORN, hidden), ["post"], np.ones((3, 1, WORN.frames)))
    segments = {name: landmarks()[role].segment for name, role in suggested_roles(take).items()}
    assert segments == {new: landmarks()[ROLES[old]].segment for old, new in hidden.items()}
    assert subjects(do(take, "map-markers guess=yes").take)[0].unknown == ("post",)


def test_a_map_file_serves_the_command_line_and_info_names_the_subjects(tmp_path, capsys):
    source, project, file = tmp_path / "a.c3d", tmp_path / "a.mocap", tmp_path / "map.toml"
    registry.write(prefixed(renamed(WORN, {"LHEE": "odd"}), "Anna_"), source)
    file.write_text('[names]\nodd = "left-heel"\n', encoding="utf-8-sig")
    assert main(["apply", str(source), "-o", str(project), "--do", f"map-markers 'names={file}'"]) == 0
    assert read_takes(project).takes[0].marker_roles == {"Anna_odd": "left-heel"}
    main(["info", str(source)])
    assert "Anna: CMU / Vicon (40 markers, 1 unknown)" in capsys.readouterr().out
    main(["info", str(project), "--json"])
    assert json.loads(capsys.readouterr().out)["subjects"][0]["roles"]["Anna_odd"] == "left-heel"


def test_roles_and_fills_follow_their_markers_through_merge_and_extract():
    one = replace(with_fill(), marker_roles={"LTHI": "left-trochanter"})
    merged = do(prefixed(one, "Anna_"), "merge with=other", other=prefixed(one, "Bo_")).take
    for who, piece in zip(("Anna", "Bo"), do(merged, "extract").pieces, strict=True):
        assert piece.marker_roles == {f"{who}_LTHI": "left-trochanter"}
        np.testing.assert_array_equal(marker_filled(piece), marker_filled(one))


@pytest.mark.parametrize(
    "step",
    [
        *("set-rate fps=50", "retime speed=1.3", "time-warp speed=0:1,100:0.6", "reverse", "trim start=10", "smooth"),
        *("hold at=30", "insert-frames at=30", "delete-frames start=25 end=28", "convert-space units=m up=z"),
    ],
)
def test_a_mask_stays_a_mask(step):
    edited = do(replace(with_fill(), marker_roles={"C7": ""}), step).take
    assert set(edited.curves[Channel("LTHI", FILLED)]) == {0, 1}
    assert edited.marker_roles == {"C7": ""}


@pytest.mark.parametrize("suffix", ["c3d", "csv", "trc", "csm", "fbx"])
def test_a_file_keeps_what_was_filled_or_says_that_it_cannot(tmp_path, suffix):
    take, path = with_fill(), tmp_path / f"a.{suffix}"
    told = any("filled" in warning for warning in registry.write(take, path))
    back = registry.read(path).takes[0]
    assert told == (suffix not in ("c3d", "csv"))
    assert not back.scalars
    np.testing.assert_array_equal(marker_filled(back, names=take.markers), marker_filled(take) & (not told))


def test_a_c3d_of_another_program_has_fills_where_a_measured_marker_has_no_residual(tmp_path):
    path = tmp_path / "a.c3d"
    for take in (WORN, with_fill()):
        registry.write(take, path)
        path.write_bytes(path.read_bytes().replace(b"MOCAP_STUDIO", b"OTHER_STUDIO"))
        np.testing.assert_array_equal(marker_filled(registry.read(path).takes[0]), marker_filled(take))


def test_resampling_a_c3d_does_not_make_its_samples_filled(tmp_path):
    registry.write(with_fill(), tmp_path / "a.c3d")
    faster = do(registry.read(tmp_path / "a.c3d").takes[0], f"set-rate fps={2 * WORN.fps}").take
    registry.write(faster, tmp_path / "b.c3d")
    np.testing.assert_array_equal(marker_filled(registry.read(tmp_path / "b.c3d").takes[0]), marker_filled(faster))


@pytest.mark.parametrize("name", ["LELB", "RELB", "LKNE"])
def test_a_lone_marker_on_a_hinge_is_suggested_as_the_outer_one(name):
    assert suggested_roles(renamed(WORN, {name: "odd"})) == {"odd": ROLES[name]}
