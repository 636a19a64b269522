"""One running service, used through HTTP, the client and the commands."""

import csv
import io
import json
import stat
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest
from running import Run, eventually, flash, rss, site
from wires import Wire, ferry, write

from topicwire import NotFoundError, Reader, SubscriptionSpec, TopicwireError, Tracker


@pytest.fixture(scope="module")
def web():
    with site() as server:
        yield server


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, wire = tmp_path_factory.mktemp("api"), Wire()
    with Tracker(folder / "state") as tracker:
        tracker.add(wire.days(0, 8, [wire.subject(), wire.subject()]))
    (folder / "settings.toml").write_text("max_body_mb = 0.1")
    with Run(folder, "--config", folder / "settings.toml") as running:
        running.client.add({"id": "first", "title": "A first live article brings the clock up to date"})
        yield running


def test_the_client_answers_as_the_reader_does(run):
    def answers(api):
        return (
            api.topics(), api.topic(1), api.topic(1, 2), api.stories(), api.stories(3, topic=1), api.story(1),
            list(api.alerts()), list(api.alerts(types=["topic.new"], last=1)), list(api.articles()),
            api.article("n1"), list(api.assignments()), api.mine(query="corp"), api.rejects(), api.status(),
        )  # fmt: skip

    with Reader(run.state) as reader:
        assert answers(run.client) == answers(reader)
        assert len(list(reader.articles())) > 100  # more than a page


def test_articles_are_filtered_on_what_their_agency_says(run):
    marks = {"slug": "QUAKE-Chile", "language": "en-GB", "categories": ["11000000"], "source": "Andes Wire"}
    run.client.add(
        [
            {"id": "q1", "title": "Tremor felt in Valdora", "urgency": 3, "published": "2020-05-02T10:00Z", **marks},
            {"id": "q2", "title": "Copper output falls", "urgency": 5, "language": "es", "source": "Andes Wire"},
            {"id": "q3", "title": "Held back", "embargo": "2999-01-01T00:00Z", **marks},
        ]
    )
    for query, ids in {
        "source=andes wire": ["q2", "q1"],
        "slug=quake-chile": ["q1"],
        "language=en&source=Andes Wire": ["q1"],
        "subject=11000000": ["q1"],
        "urgency=4&source=Andes Wire": ["q1"],
        "start=2020-05-02&end=2020-05-03": ["q1"],
        "slug=quake-chile&language=es": [],
    }.items():
        assert [article["id"] for article in run.http.get(f"/api/articles?{query}").json()] == ids, query
    run.client.add({"id": "q1", "status": "canceled"})
    assert list(run.client.articles(slug="quake-chile")) == []
    assert run.http.get("/api/article?id=q3").status_code == 404


@pytest.mark.parametrize(
    ("id", "document"),
    [
        ("Lighthouse sold", rss("Lighthouse sold")),
        ("urn:n1", b'{"uri": "urn:n1", "headline": "Cannery closes", "pubstatus": "usable"}'),
        ("c1", b"ID;Headline\nc1;Vineyard floods\n"),
    ],
)
def test_a_posted_document_is_on_disk_when_it_is_acknowledged(run, id, document):
    assert run.client.add(document).accepted == 1
    with Reader(run.state) as reader:
        assert reader.article(id).id == id


def test_bad_requests_are_refused_with_their_cause(run):
    for reply, status, cause in [
        (run.http.post("/api/articles", content=b"{broken"), 400, "JSON"),
        (run.http.post("/api/articles", json={"id": "empty"}), 400, "title"),
        (run.http.post("/api/articles", content=b" " * 100_001), 413, "0.1 MB"),
        (run.http.post("/api/articles", content=iter([b" " * 60_000] * 2)), 413, "0.1 MB"),
        (run.http.post("/api/corrections", json={"type": "mute", "topic": 999}), 404, "no topic 999"),
        (run.http.post("/api/feeds", json={"url": "https://example.org", "pol": 1}), 400, "pol"),
        (run.http.get("/api/stories?limit=100000"), 400, "limit"),
        (run.http.get("/api/articles?start=soon"), 400, "start"),
        (run.http.get("/api/alerts/stream?type=gossip"), 400, "gossip"),
    ]:
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
    added = run.client.add(b'{"title": "Aquarium reopens"}\n{broken\n{"title": "Bakery burns"}')
    assert (added.accepted, [reject.line for reject in added.rejects]) == (2, [2])


def test_corrections_show_in_the_next_query(run):
    run.client.add([ferry(nth) for nth in range(3)])
    before = run.client.article("ferry2").story
    assert run.client.move_article("ferry2", None) == run.client.article("ferry2").story != before
    run.client.rename(1, "Orchards")
    assert run.client.topic(1).label == "Orchards"
    assert run.client.watch("Lawsuit", expand=False) == run.client.watched()["lawsuit"] == ("lawsuit",)
    with pytest.raises(NotFoundError):
        run.client.merge(1, 999)


def test_events_resume_where_they_left_off(run):
    live = run.client.follow(types=["story.breaking"])
    [first] = run.client.add(flash("s1", "Dam bursts\u2028above Tarnwick")).alerts[-1:]
    [second] = run.client.add(flash("s2", "Governor of Ostrava Province resigns")).alerts[-1:]
    assert [next(live).id, next(live).id] == [first, second]
    with run.http.stream("GET", "/api/alerts/stream?after=0", headers={"Last-Event-ID": first}) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        assert next(line for line in reply.iter_lines() if line.startswith("id:")) == f"id: {second}"


def test_an_embargo_ends_with_no_input_and_an_idle_service_writes_nothing(run):
    release = datetime.now(UTC) + timedelta(seconds=1)
    assert run.client.add(flash("e1", "Central bank of Norland raises rates", embargo=release)).alerts == []
    eventually(lambda: any(alert.data.articles[0].id == "e1" for alert in run.client.alerts(last=5)))

    def is_still():
        before, until = run.metric("topicwire_commits_total"), datetime.now(UTC) + timedelta(seconds=0.8)
        eventually(lambda: datetime.now(UTC) > until)
        return run.metric("topicwire_commits_total") == before

    eventually(is_still, seconds=20)


def test_commands_change_feeds_and_subscriptions_as_the_operator(run, web, tmp_path):
    web.pages["/rss"] = rss("Old news of the harbour")
    for refused in (
        lambda: run.client.add_feed(f"{web.url}/rss"),
        lambda: run.client.subscribe(SubscriptionSpec("private", to=(f"{web.url}/hook",))),
    ):
        with pytest.raises(TopicwireError, match="private"):
            refused()
    assert stat.S_IMODE((run.state / "run.json").stat().st_mode) == 0o600
    (tmp_path / "names.csv").write_text("Name,Tickers\nZentaro Corp,ZNT\n")
    run.command("subscriptions", "add", "firms", "--watch-list", tmp_path / "names.csv", "--to", f"{web.url}/hook")
    run.command("feeds", "add", f"{web.url}/rss?key=s3cret", "--poll", 0.2, "--header", "Authorization: s3cret")
    eventually(lambda: run.client.feeds()[0].health == "healthy")
    web.pages["/rss"] = rss("Zentaro Corp buys a shipyard")
    [event] = eventually(lambda: web.events("/hook"))
    assert (event["type"], event["data"]["title"]) == ("topicwire.article.matched", "Zentaro Corp buys a shipyard")
    assert json.loads(run.command("why-not", "n1", "firms", "--json"))["delivered"] is False
    assert [trial.delivered for trial in run.client.send_test("firms")] == [True]
    assert run.client.preview(SubscriptionSpec("ships", words=("shipyards",))).total >= 1
    atom = ElementTree.fromstring(run.http.get("/api/alerts/atom?subscription=firms").content)
    assert "Zentaro" in atom.findtext("{*}entry/{*}title")
    assert run.metric('topicwire_feeds{health="healthy"}') == 1
    shown = [run.http.get(path).text for path in ("/api/feeds", "/api/feeds/opml", "/api/subscriptions", "/metrics")]
    assert "s3cret" not in "".join([*shown, run.log])
    run.client.remove_feed(1)
    run.client.unsubscribe("firms")
    assert (run.client.feeds(), [one.name for one in run.client.subscriptions()]) == ([], ["default"])


def test_replay_and_export_work_while_it_runs(run, tmp_path):
    archive = write(tmp_path / "a.jsonl", [{"id": "=HYPERLINK(1);x", "Rubrik": "Tram derails in Oslo", "urgency": 1}])
    done = json.loads(run.command("replay", archive, "--column", "title=Rubrik", "--json"))
    assert (done["stored"], done["alerts"]) == (1, 0)
    exported = run.command("export", "assignments", "--csv")
    assert list(csv.DictReader(io.StringIO(exported.lstrip("\ufeff"))))[-1]["id"] == "'=HYPERLINK(1);x"
    assert run.http.get("/api/assignments?csv=true").text.splitlines() == exported.splitlines()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example:8760"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_another_sites_page_can_neither_read_nor_change(run, headers):
    assert run.http.get("/api/topics", headers=headers).status_code == 403
    assert run.http.post("/api/articles", json=flash("x", "Forged"), headers=headers).status_code == 403
    assert run.http.get("/api/topics", headers={"Origin": run.url}).status_code == 200


def test_the_schema_describes_the_api_and_loads_nothing(run):
    paths = run.http.get("/api/schema/openapi.json").json()["paths"]
    assert paths.keys() >= {"/api/topics", "/api/articles", "/api/alerts/stream", "/api/feeds", "/readyz"}
    assert run.http.get("/api/schema").headers["content-type"].endswith("json")
