import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from appyard.orchestrator.intake import find
from appyard.orchestrator.intake.labels import make_id
from appyard.orchestrator.intake.source import read_source
from appyard.orchestrator.records.faults import InputError


def find_apps(*arguments):
    with find.find_apps(*arguments) as apps:
        return apps


def labels(apps):
    return [(app.id, app.model, app.task, app.sample) for app in apps]


def test_paths_label_apps(tmp_path):
    names = ["m/a/index.html", "m/b/1/package.json", "m/c/frontend/package.json", "m/d.html"]
    write(tmp_path, dict.fromkeys([*names, "solo/compose.yaml", "m/a/sub/index.html"], ""))
    assert labels(find_apps([tmp_path])) == [
        ("m--d", "m", "d", None),
        ("m--a", "m", "a", None),
        ("m--b--1", "m", "b", "1"),
        ("m--c", "m", "c", None),
        ("solo", None, None, None),
    ]


def test_a_layout_overrides_finding_and_labels(tmp_path):
    write(tmp_path, {"index.html": "", "todo/src/m1.html": "", "todo/src/m2/index.html": ""})
    assert labels(find_apps([tmp_path], "task/*/model")) == [
        ("todo--src--m1", "m1", "todo", None),
        ("todo--src--m2", "m2", "todo", None),
    ]
    with pytest.raises(InputError, match="bad layout"):
        find_apps([tmp_path], "model/model")


def test_loose_pages_are_one_app_only_if_they_link(tmp_path):
    files = {"shop.html": '<a href="cart.html">', "cart.html": '<link href="css/c.css">'}
    files |= {"game.html": "", "css/c.css": "a { background: url(../img/a%20b.png) }"}
    write(tmp_path, files | {"img/a b.png": "", "img/other.png": ""})
    game, shop = find_apps([tmp_path])
    assert list(read_source(game).files) == ["game.html"]
    assert set(read_source(shop).files) == {"shop.html", "cart.html", "css/c.css", "img/a b.png"}


def test_apps_with_one_name_get_different_ids(tmp_path):
    write(tmp_path, {"a/todo/index.html": "", "b/Todo/index.html": ""})
    apps = find_apps([tmp_path / "a/todo", tmp_path / "b/Todo", tmp_path / "a/todo"])
    assert len({app.id.lower() for app in apps}) == len(apps) == 2


names = st.lists(
    st.text(st.characters(exclude_characters="/", codec="utf-8"), min_size=1), min_size=1
)


@given(names, names)
def test_an_id_is_safe_as_a_file_name_and_keeps_apps_apart(first, second):
    assert re.fullmatch(r"\w[\w.-]{0,119}", make_id(tuple(first)), re.ASCII)
    assert (make_id(tuple(first)) == make_id(tuple(second))) == (first == second)


@pytest.mark.parametrize(
    ("files", "path", "cause"),
    [
        ({}, "gone", "does not exist"),
        ({}, ".", "is an empty folder"),
        ({"a.txt": ""}, ".", "holds no app"),
    ],
)
def test_a_path_with_no_app_is_named(tmp_path, files, path, cause):
    with pytest.raises(InputError, match=cause):
        find_apps([write(tmp_path, files) / path])


def test_dependencies_history_and_results_are_no_part_of_an_app(tmp_path):
    names = ["index.html", "node_modules/a/index.js", ".git/HEAD", "out/appyard-run.json"]
    [app] = find_apps([write(tmp_path, dict.fromkeys(names, ""))])
    assert list(read_source(app).files) == ["index.html"]
