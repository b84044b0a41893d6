import mimetypes
import re
import socket
import stat

import pandas as pd
import pytest
from werkzeug.test import Client

from pyid3.apps.browse.server import behind_secret, create_app
from pyid3.apps.browse.store import Browsers, marks_folder

MARK = {"row": 0, "wanted": True}


@pytest.fixture
def client(database):
    database.add("empty", {"x": []})
    database.add("pets", {"name": ["Rex", "ada", None, "Bo"], "age": [10, 9, 100, None]})
    database.add("shops", {"town": ["York", "Bath"]})
    return create_app(Browsers(database.path, {})).test_client()


def rows(client, **view):
    return [row["row"] for row in client.get("/api/view", query_string=view).json["rows"]]


def test_sorting_is_by_value_with_empty_cells_last(client):
    assert rows(client, sort="name") == [1, 3, 0, 2]
    assert rows(client, sort="age") == [1, 0, 2, 3]
    assert rows(client, sort="age", descending=1) == [2, 0, 1, 3]


def test_a_filter_is_plain_text_in_any_case(client):
    assert rows(client, filter="rE") == [0]
    assert rows(client, filter="10") == [0, 2]
    assert rows(client, filter="10", within="name") == rows(client, filter="%") == []


def test_each_table_keeps_its_own_marks(client):
    assert client.post("/api/mark", json=MARK).json["table"] == "pets"
    assert rows(client, show="marked") == [0]
    assert rows(client, show="marked", table="shops") == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "localhost.example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_other_sites_are_refused(client, headers):
    for response in (
        client.get("/api/view", headers=headers),
        client.get("/selected.csv", headers=headers),
        client.post("/api/mark", json=MARK, headers=headers),
    ):
        assert response.status_code in (400, 403)
        assert list(response.json) == ["error"]
    assert rows(client, show="marked") == []


def test_every_route_needs_the_secret(client):
    (app, path), (_, earlier) = (behind_secret(client.application) for _ in range(2))
    stranger = Client(app)
    for rule in client.application.url_map.iter_rules():
        route = re.sub("<.*>", "undo" if "POST" in rule.methods else "browse.js", rule.rule)[1:]
        asking = {"method": "POST", "json": MARK} if "POST" in rule.methods else {}
        for wrong in "/", "//", "/é/", earlier, path[:-2] + "/", path[:-1] + "0/":
            response = stranger.open("http://localhost" + wrong + route, **asking)
            assert (response.status_code, response.text[:22]) == (403, "Open the whole address")
    assert rows(client, show="marked") == []
    assert "Rex" in stranger.get(path + "api/view").text
    with stranger.get(path[:-1], follow_redirects=True) as page:
        assert (page.status_code, page.request.base_url) == (200, "http://localhost" + path)
        assert "Set-Cookie" not in page.headers


def test_marks_are_kept_where_only_their_owner_can_look(client):
    client.post("/api/mark", json=MARK)
    assert stat.S_IMODE(marks_folder().stat().st_mode) == 0o700


def test_scripts_are_served_as_scripts_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")  # as some programs leave the Windows registry
    with create_app(Browsers(None, {})).test_client().get("/pages/browse.js") as script:
        assert script.mimetype == "text/javascript"


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("/api/mark", {"row": 4, "wanted": True}, "no row 4"),
        ("/api/mark", {"row": "0", "wanted": True}, "'row'"),
        ("/api/mark", [], "'row'"),
        ("/api/ignore", {"column": "aeg", "ignored": True}, "'age'"),
        ("/api/undo?table=pest", {}, "'pets'"),
        ("/api/undo?table=empty", {}, "no rows"),
        ("/api/undo?sort=nothing", {}, "'nothing'"),
    ],
)
def test_a_bad_request_is_explained(client, route, body, message):
    response = client.post(route, json=body)
    assert response.status_code == 400
    assert message in response.json["error"]


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("browse", "--no-open", "--port", taken.getsockname()[1], status=2)
    assert "try another --port" in result.stderr


def test_a_missing_table_is_named(run, bank):
    assert "'accounts'" in run("browse", bank.path, "--table", "acounts", status=2).stderr


def test_every_table_is_read_by_the_same_conventions(database):
    for name in "ab":
        database.add(name, {"day": ["01/02/2024", "02/01/2024", "03/01/2024"]})
    client = create_app(Browsers(database.path, {"date_order": "dmy"})).test_client()
    assert rows(client, sort="day") == rows(client, sort="day", table="b") == [1, 2, 0]


def test_an_identifier_is_in_use_only_if_another_column_can_equal_it(database):
    names = [f"n{row}" for row in range(30)]
    columns = {"code": [f"c{row}" for row in range(30)], "name": names, "boss": names[::-1]}
    state = create_app(Browsers(database.add("t", columns), {})).test_client().get("/api/view").json
    assert [each["ignored"] for each in state["columns"]] == [True, False, False]


def test_the_sheets_of_a_workbook_can_be_picked(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"x": [1]}).to_excel(book, sheet_name="few", index=False)
        pd.DataFrame({"y": [1, 2]}).to_excel(book, sheet_name="many", index=False)
    client = create_app(Browsers(path, {})).test_client()
    state = client.post("/api/mark", json=MARK).json
    assert (state["tables"], state["table"]) == (["few", "many"], "many")
    assert (rows(client, table="few"), rows(client, table="few", show="marked")) == ([0], [])
    assert Browsers(path, {"sheet": "few"}).browser("many").marks == {0: True}
