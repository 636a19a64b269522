"""The life of `topicwire run`."""

import json
import signal
import socket

import pytest
from crashes import survive
from running import Run, eventually, flash, rss, site

from topicwire import Client, Reader, TopicwireError, owner


def test_a_url_is_all_that_is_needed_and_a_stop_or_a_crash_loses_nothing(tmp_path):
    with site() as web:
        web.pages["/rss"] = rss("Old news of the harbour")
        flags = f"{web.url}/rss", "--poll", 0.2, "--webhook", f"{web.url}/hook"
        with Run(tmp_path, *flags) as run:
            assert run.http.get("/healthz").is_success and run.http.get("/readyz").is_success
            eventually(lambda: run.client.status().articles == 1)
            run.client.add(flash("a", "Dam bursts above \x1b[2JPort Selwyn"))
            eventually(lambda: web.events("/hook") and "Port Selwyn" in run.out)
            assert "\x1b" not in run.out
            with run.http.stream("GET", "/api/alerts/stream") as listening:
                run.process.send_signal(signal.SIGTERM)
                listening.read()
            assert run.process.wait(60) == 0
            assert {json.loads(line)["level"] for line in run.log.splitlines()} == {"info"}
        with Run(tmp_path, *flags) as run:
            run.client.add(flash("b", "Governor of Ostrava Province resigns"))
            eventually(lambda: len(web.events("/hook")) >= 2)
            assert [event["data"]["articles"][0]["id"] for event in web.events("/hook")] == ["a", "b"]
            run.client.add({"id": "c", "title": "Acknowledged just before the crash"})
        assert owner.find(run.state) is None  # though its file is left
        with Reader(run.state) as reader:
            assert reader.article("c")
        assert json.loads(run.command("feeds", "add", f"{web.url}/other", "--json"))["id"] == 2
        assert "/other" in run.command("feeds", "export")


def test_kill_9_loses_and_repeats_nothing(tmp_path):
    survive(tmp_path, kills=3, seed=1)


def test_settings_give_tokens_and_sources_and_are_followed_as_they_change(tmp_path):
    (tmp_path / "drop").mkdir()
    (tmp_path / "wire.csv").write_text("Rubrik,Date\nTram derails in Oslo,03/04/2024\n")
    config = tmp_path / "settings.toml"
    start = """
        sources = ["drop", "wire.csv"]
        token = "${FULL}"
        low_disk_mb = 1_000_000_000_000
        columns = { title = "Rubrik" }
        dates = "day-first"
    """
    config.write_text(start)
    with (
        site() as web,
        Run(tmp_path, "--config", config, FULL="full-s3cret", TOPICWIRE_READ_TOKEN="read-s3cret") as run,
        Client(run.url, "full-s3cret") as editor,
        Client(run.url, "read-s3cret") as reader,
    ):
        assert [run.http.get(path).status_code for path in ("/api/topics", "/metrics", "/readyz")] == [401, 401, 200]
        assert run.http.get("/api/topics", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert run.http.get("/api/alerts/atom", auth=("any", "read-s3cret")).is_success
        with pytest.raises(TopicwireError, match="only read"):
            reader.add(flash("a", "Not allowed"))
        with pytest.raises(TopicwireError, match="private"):
            editor.add_feed(f"{web.url}/rss")
        (tmp_path / "drop" / "new.csv").write_text("Rubrik\nOrchard sold\n")
        eventually(lambda: reader.status().articles == 2)
        assert [article.published.month for article in reader.articles() if article.published] == [4]
        eventually(lambda: "disk is running low" in run.out)
        editor.add(b"title,embargo\nBudget raises tax,teatime\nHeld for years,2190-01-01")
        assert [who.rejects()[-1].text for who in (editor, reader)] == ["Budget raises tax,teatime", ""]

        config.write_text(start + "[[subscriptions]]\nname = 'dams'\nwrods = ['dam']")
        eventually(lambda: "'wrods'" in run.log)
        config.write_text(start + f"[[subscriptions]]\nname = 'dams'\nwords = ['dam']\nto = ['{web.url}/${{FULL}}']")
        eventually(lambda: len(reader.subscriptions()) == 2)
        editor.add({"title": "Dam repaired"})
        eventually(lambda: web.events("/full-s3cret"))
        assert "s3cret" not in run.log + run.out + repr(reader.subscriptions())


def test_a_part_that_dies_ends_the_process_loudly(tmp_path):
    (tmp_path / "state").mkdir()
    run = Run(tmp_path, tmp_path / "state")  # the store's own folder cannot be watched
    try:
        assert run.process.wait(600) == 1
    finally:
        run.process.kill()
    assert "cannot be a drop folder" in run.log.splitlines()[-1]


def test_what_cannot_start_says_why_and_leaves_no_store(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "already in use" in cli("run", "--listen", listen, status=1).stderr
        assert "feeds.opml" in cli("run", tmp_path / "feeds.opml", "--listen", listen, status=1).stderr
    assert not (tmp_path / "state").exists()
