import base64
import io
import json
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from threading import Event, Semaphore
from zipfile import ZipFile

import numpy as np
import pytest

from mocap_studio.cli import main
from mocap_studio.formats import registry
from mocap_studio.library import Library, sidecar
from mocap_studio.model.media import Media
from mocap_studio.private_paths import without_paths
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.storage import write_project
from mocap_studio.web import downloads
from mocap_studio.web.api import CONVERSIONS
from mocap_studio.web.application import application
from mocap_studio.web.indexer import Indexer
from mocap_studio.web.server import library_of
from tests.builders import oracle_points
from tests.projects import nudge, opened, save


def take_url(client, words):
    (found,) = client.get("/api/takes", query_string={"q": words}).json["takes"]
    return f"/api/takes/{found['id']}"


def export_of(answer):
    return json.loads(answer.headers["Mocap-Export"])


def test_search_pages_through_every_take_once(visit, share):
    for number in range(5):
        shutil.copy(share / "walk.bvh", share / f"run_{number}.bvh")
    client = visit()
    pages = [client.get(f"/api/takes?q=run&limit=2&offset={offset}").json for offset in (0, 2, 4)]
    assert {page["total"] for page in pages} == {5}
    assert sorted(take["name"] for page in pages for take in page["takes"]) == [f"run_{n}" for n in range(5)]


@pytest.mark.parametrize(
    ("query", "words"),
    [("limit=-1", "limit"), ("offset=" + "9" * 30, "offset"), ("q=rate:fast", "fast"), ("q=" + "a" * 501, "500")],
)
def test_a_bad_search_is_explained(visit, query, words):
    answer = visit().get(f"/api/takes?{query}")
    assert answer.status_code == 400
    assert words in answer.json["error"]


def test_the_figure_has_the_points_of_the_take(visit, share):
    client = visit()
    figure = client.get(take_url(client, "walk") + "/figure").json
    points = np.frombuffer(base64.b64decode(figure["positions"]), "<f4").reshape(figure["samples"], -1, 3)
    truth = oracle_points(registry.read(share / "walk.bvh").takes[0])
    truth = np.moveaxis(truth, [truth.shape.index(figure["frames"]), truth.shape.index(3)], [0, 2])
    assert np.linalg.norm(points[:, :, None] - truth[:, None], axis=-1).min(axis=2).max() < 0.01
    assert client.get(take_url(client, "dots") + "/figure").json["markers"]


def test_every_format_downloads_and_reads_back_and_names_no_folder(visit, walk, tmp_path):
    client = visit()
    url = take_url(client, "walk")
    for number, format in enumerate(client.get("/api/formats").json["formats"]):
        for extension in format["extensions"]:
            answer = client.get(f"{url}/download", query_string={"format": format["name"], "extension": extension})
            if not find_spec("pxr") and answer.status_code == 422 and "needs OpenUSD" in answer.json["error"]:
                continue
            assert answer.status_code == 200, answer.json
            folder, name = tmp_path / f"{number}{extension}", export_of(answer)["name"]
            folder.mkdir()
            if name == "walk.zip":
                ZipFile(io.BytesIO(answer.data)).extractall(folder)
            else:
                (folder / name).write_bytes(answer.data)
            for sent in (str(answer.headers).encode(), *(file.read_bytes() for file in folder.iterdir())):
                assert tempfile.gettempdir().encode() + b"/" not in sent
            if registry.format_named(format["name"]).read:
                assert registry.read(folder / f"walk{extension}").takes[0].frames == walk.frames


def test_a_preset_gives_what_convert_gives(visit, share, tmp_path):
    client = visit()
    answer = client.get(take_url(client, "walk") + "/download?format=bvh&preset=unreal")
    main(["convert", str(share / "walk.bvh"), str(tmp_path / "walk.bvh"), "--preset", "unreal"])
    assert answer.data == (tmp_path / "walk.bvh").read_bytes()
    assert any("left-handed" in warning for warning in export_of(answer)["warnings"])


def test_losses_are_told_and_the_impossible_is_refused(visit):
    client = visit()
    (warning,) = export_of(client.get(take_url(client, "walk") + "/download?format=trc"))["warnings"]
    assert warning.startswith("TRC cannot hold rotations")
    refusal = client.get(take_url(client, "dots") + "/download?format=bvh")
    assert refusal.status_code == 422
    assert refusal.json["error"].startswith("BVH can hold nothing of dots.")


def test_formats_and_presets_are_taken_only_from_the_lists(visit, tmp_path):
    (tmp_path / "own.toml").write_text("fps = 10")
    client = visit()
    url = take_url(client, "walk") + "/download"
    bad = [{"format": "bvh", "preset": tmp_path / "own.toml"}, {"format": "bvh", "extension": "/../x"}]
    for query in [*bad, {"format": "mocap"}, {}]:
        assert client.get(url, query_string=query).status_code == 400


def test_only_ids_name_takes_and_nothing_can_be_written(visit, share):
    client, before = visit(), {file: file.read_bytes() for file in share.iterdir()}
    for path in ("/api/takes/walk.bvh", "/api/takes/..%2Fwalk.bvh/figure", "/static/../token.html", "/walk.bvh"):
        assert client.get(path).status_code == 404
    url = take_url(client, "walk")
    for method in ("POST", "PUT", "PATCH", "DELETE"):
        assert {client.open(path, method=method).status_code for path in ("/", url)} == {405}
    assert client.get(f"{url}/download?format=amc").status_code == 200
    assert {file: file.read_bytes() for file in share.iterdir()} == before


def test_named_folders_neither_join_nor_expose_the_users_library(visit, walk, tmp_path):
    (private := tmp_path / "private").mkdir()
    registry.write(walk, private / "secret.bvh")
    Library().add(private)
    Library().refresh(quick=True)
    client = visit()
    assert client.get(f"/api/takes/{Library().search('secret')[0].id}").status_code == 404
    assert Library().folders() == [private]


def test_links_out_of_the_folders_are_not_followed(visit, share, walk, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    registry.write(walk, outside / "secret.bvh")
    registry.write(walk, share / "jump.amc")
    (share / "jump.asf").rename(outside / "jump.asf")
    (outside / "a.json").write_text('{"description": "secret"}')
    links = {
        "linked": "",
        "secret.bvh": "secret.bvh",
        "jump.asf": "jump.asf",
        "dots.trc" + sidecar.SUFFIX: "a.json",
    }
    for name, target in links.items():
        (share / name).symlink_to(outside / target)
    client = visit()
    assert "secret" not in client.get("/api/takes").text
    assert client.get("/api/takes?q=secret").json["total"] == 0
    urls = [take_url(client, "walk"), take_url(client, "jump")]
    (share / "walk.bvh").unlink()
    (share / "walk.bvh").symlink_to(outside / "secret.bvh")
    for url in urls:
        assert client.get(f"{url}/figure").status_code == client.get(f"{url}/download?format=bvh").status_code == 403


def test_a_project_gives_what_it_holds_but_not_what_it_refers_to_elsewhere(visit, share, walk, tmp_path):
    for name in ("referred", "edited"):
        registry.write(walk, tmp_path / f"{name}.bvh")
    document = opened(tmp_path / "referred.bvh", tmp_path / "edited.bvh", share / "walk.bvh")
    nudge(document, document.entries[1])
    save(document, project := ProjectFile(share / "shoot.mocap"))
    project.close()
    library_of([share]).refresh()
    client = visit()
    urls = [take_url(client, f"format:mocap {name}") for name in ("referred", "edited", "walk")]
    assert [client.get(f"{url}/download?format=bvh").status_code for url in urls] == [403, 200, 200]


def test_a_takes_character_is_not_served(visit, share, walk, tmp_path):
    (tmp_path / "hero.fbx").write_text("private mesh")
    write_project([replace(walk, media=Media(character=str(tmp_path / "hero.fbx")))], share / "dressed.mocap")
    client = visit()
    url = take_url(client, "dressed")
    answer = client.get(f"{url}/download?format=fbx&into=character")
    assert answer.status_code == 200
    assert b"hero" not in answer.data + client.get(url).data
    assert b"private mesh" not in answer.data


def test_no_answer_names_a_path(visit, share, tmp_path, monkeypatch):
    (share / "broken.bvh").write_text("HIERARCHY\nROOT")
    client = visit()
    broken, gone, good = (take_url(client, name) for name in ("broken", "dots", "walk"))
    (share / "dots.trc").unlink()
    monkeypatch.setattr(downloads, "converted", lambda *given: (tmp_path / "missing").read_text())
    urls = ["/api/takes", broken, f"{broken}/figure", f"{gone}/figure", f"{good}/download?format=bvh"]
    answers = [client.get(url) for url in urls]
    assert [answer.status_code for answer in answers] == [200, 200, 422, 422, 500]
    assert answers[2].json["error"].startswith("broken.bvh")
    assert not any(tmp_path.name in answer.text or share.name in answer.text for answer in answers)


@pytest.mark.parametrize("path", ["/mnt/big share/day 1/a.asf", r"C:\My Takes\a.asf", r"\\server\takes\a.asf"])
def test_unforeseen_paths_are_cut_to_their_names(path):
    assert without_paths(f"ASF/AMC needs {path}: it is gone.") == "ASF/AMC needs a.asf: it is gone."


def test_conversions_are_bounded_while_search_and_figures_answer(visit, monkeypatch):
    client, started, finish, convert = visit(), Semaphore(0), Event(), downloads.converted
    url = take_url(client, "walk")

    def slowly(*given):
        started.release()
        assert finish.wait(60)
        return convert(*given)

    def download():
        return client.application.test_client().get(f"{url}/download?format=bvh")

    monkeypatch.setattr(downloads, "converted", slowly)
    with ThreadPoolExecutor(CONVERSIONS) as pool:
        running = [pool.submit(download) for _ in range(CONVERSIONS)]
        try:
            assert all(started.acquire(timeout=60) for _ in running)
            busy = download()
            assert (busy.status_code, busy.headers["Retry-After"]) == (503, "2")
            assert client.get("/api/takes").status_code == client.get(f"{url}/figure").status_code == 200
        finally:
            finish.set()
    assert {one.result().status_code for one in running} == {download().status_code} == {200}


def test_refusals_give_their_turn_back(visit):
    client = visit()
    url = take_url(client, "dots") + "/download?format=bvh"
    assert {client.get(url).status_code for _ in range(CONVERSIONS + 1)} == {422}


def test_the_index_follows_the_folder_and_tells_each_problem_once(share):
    library, told = library_of([share]), []
    (share / "broken.bvh").write_text("HIERARCHY")

    def reaches(names):
        deadline = time.monotonic() + 60
        while {record.name for record in library.search() if record.frames} != names or not told:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    indexer = Indexer(library, told.extend, seconds=0.05)
    indexer.start()
    try:
        reaches({"walk", "dots"})
        (share / "walk.bvh").rename(share / "stroll.bvh")
        reaches({"stroll", "dots"})
    finally:
        indexer.stop()
    assert sum("broken.bvh" in problem for problem in told) == 1


def test_only_takes_of_one_name_are_given_a_folder_and_none_above_the_library(share, tmp_path):
    tops = [tmp_path / client / "takes" for client in ("acme", "zenith")]
    for folder in (tops[0] / "day1", tops[0] / "day2", tops[1] / "day1"):
        folder.mkdir(parents=True)
        shutil.copy(share / "walk.bvh", folder)
    shutil.copy(share / "dots.trc", tops[0] / "day1")
    (library := library_of(tops)).refresh(quick=True)
    answer = application(library).test_client().get("/api/takes")
    dots, *walks = (take["folder"] for take in answer.json["takes"])
    assert (dots, walks[:2], len(set(walks))) == ("", ["takes/day1", "takes/day2"], 3)
    assert "acme" not in answer.text and "zenith" not in answer.text
