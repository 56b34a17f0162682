"""The Export page, and what its links and those of New data give."""

import asyncio
import io

import pandas as pd
import pytest
from starlette.applications import Starlette

from components import server
from preplab.recipe.schema import Recipe
from preplab.report import downloads
from preplab.report.bundle import Bundle
from tests.pages.driving import labelled, new_project, new_tab, put
from tests.pages.test_every_page import SECRET

DATA = "x\n2\n4\n6\n"
SCALED = Recipe.of(scale={"default": {"method": "min_max"}})


def link(project, name, page="export"):
    return labelled(new_tab(project.id, page).get("link_button"), name).url


def fetch(address, secret=SECRET):
    """The status and body that the app's routes answer with."""
    sent = []

    async def send(message):
        sent.append(message)

    headers = [(b"cookie", f"{server.COOKIE}={secret}".encode())]
    request = {"type": "http", "method": "GET", "path": f"/{address}", "headers": headers}
    request["asgi"] = {"spec_version": "2.4"}
    asyncio.run(Starlette(routes=server.ROUTES)(request, None, send))
    return sent[0]["status"], b"".join(message.get("body", b"") for message in sent)


def values(address):
    status, body = fetch(address)
    assert status == 200, body
    return pd.read_csv(io.BytesIO(body))["x"].tolist()


@pytest.mark.parametrize(("page", "name"), [("export", "train.csv"), ("new_data", "prepared.csv")])
def test_a_link_gives_the_current_recipe_or_refuses_and_deletes_nothing(page, name):
    project = new_project(DATA)
    project.attach("new.csv", DATA.encode())
    old = link(project, name, page)
    assert values(old) == [2, 4, 6]
    project.save(SCALED)
    assert fetch(old)[0] == 410
    new = link(project, name, page)
    assert values(new) == [0, 0.5, 1]
    files = sorted(project.folder.rglob("*"))
    status, body = fetch(old)
    assert status == 410 and b"recipe has changed" in body
    assert sorted(project.folder.rglob("*")) == files
    assert len(list((project.folder / "downloads").iterdir())) == 1
    project.undo()
    assert fetch(new)[0] == 410 and link(project, name, page) == old and values(old) == [2, 4, 6]


def test_a_change_while_the_file_is_written_is_refused(monkeypatch):
    project = new_project(DATA)
    address = link(project, "train.csv")

    def write(path):
        project.save(SCALED)
        path.write_text(DATA)

    monkeypatch.setattr(Bundle, "downloads", {"train.csv": write})
    assert fetch(address)[0] == 410


def test_outdated_work_makes_no_room_at_the_cost_of_current_files():
    project = new_project(DATA)
    outdated = downloads.download_path(project, downloads.recipe_key(project.recipe), "csv", "a")
    project.save(SCALED)
    values(link(project, "train.csv"))
    downloads.make_room(outdated)
    assert len(list(project.folder.rglob("train.csv"))) == 1


def test_links_work_while_some_settings_are_not_in_use():
    project = new_project(DATA, columns={"gone": {"role": "drop"}})
    assert values(link(project, "train.csv")) == [2, 4, 6]


def test_a_link_carries_the_format_and_the_choice_of_one_file():
    app = new_tab(new_project(DATA, split={}).id, "export")
    put(app, app.button_group, "Format", "parquet")
    put(app, app.checkbox, "One file, with a split column", True)
    table = pd.read_parquet(
        io.BytesIO(fetch(labelled(app.get("link_button"), "data.parquet").url)[1])
    )
    assert sorted(table["split"]) == ["test", "train", "train"]


def test_only_the_owner_gets_a_file_and_only_while_the_project_exists():
    project = new_project(DATA)
    original, data = link(project, "The original file"), link(project, "train.csv")
    assert fetch(original) == (200, DATA.encode())
    assert [fetch(address, "t" * 43)[0] for address in (original, data)] == [404, 404]
    assert fetch(data.replace("csv/train.csv", "../../recipe.json"))[0] == 404
    assert fetch(data.replace("train", "other"))[0] == 410
    project.delete()
    assert fetch(data)[0] == 404 and not project.folder.exists()


def test_export_leads_with_the_data_and_the_code():
    app = new_tab(new_project(DATA, split={}).id, "export")
    links = app.get("link_button")
    more = [each.label for each in labelled(app.expander, "More files").get("link_button")]
    leading = [each.label for each in links if each.label not in more]
    assert leading[:3] == ["train.csv", "test.csv", "pipeline.py"]
    assert {"recipe.json", "fitted.joblib", "report.html", "bundle.zip"} < set(more)
    assert app.code[0].value == fetch(labelled(links, "pipeline.py").url)[1].decode().strip()
    assert not any(button.proto.help for button in [*links, *app.button])
