import shutil
import subprocess
import sys
from datetime import timedelta

import pytest
from wires import START, at, ferry, item

from stream.search import follower
from topicwire import Reader, Tracker

pytestmark = pytest.mark.usefixtures("without_wordnet")


def ids(api, query):
    results = api.search(query)
    assert results.total == len(results.hits)
    return sorted(hit.id for hit in results.hits)


def test_an_empty_store_finds_nothing(tracker):
    assert ids(tracker, "ferry") == []


def test_revisions_kills_and_releases_are_followed(tracker):
    tracker.add([ferry(0), ferry(1), ferry(2, embargo=at(9))])
    assert ids(tracker, "ferry") == ["ferry0", "ferry1"]
    tracker.add(ferry(0, version="2", body=ferry(0)["body"].replace("bow doors", "stern ramp")))
    assert (ids(tracker, '"bow doors"'), ids(tracker, "ramp")) == ([], ["ferry0"])
    tracker.add({"id": "ferry1", "status": "withheld", "updated": at(3)})
    assert ids(tracker, "ferry") == ["ferry0"]
    tracker.add([ferry(1, updated=at(4)), {"id": "ferry0", "status": "canceled"}])
    tracker.tick(START + timedelta(hours=10))
    assert ids(tracker, "ferry") == ["ferry1", "ferry2"]


def test_a_lagging_index_serves_nothing_that_was_withdrawn(tracker, monkeypatch):
    tracker.add([ferry(0), ferry(1), ferry(2)])
    tracker.search("ferry")
    monkeypatch.setattr(follower.Follower, "_catch_up", lambda *_: None)
    tracker.add([{"id": "ferry0", "status": "canceled"}, ferry(1, version="2", body="Withdrawn.")])
    results = tracker.search("hull")
    assert [hit.id for hit in results.hits] == ["ferry2"]
    assert "capsizes" not in repr(results)


def flip(file):
    data = bytearray(file.read_bytes())
    data[1] ^= 0x55
    file.write_bytes(data)


@pytest.mark.parametrize("pattern", ["*.idx", "*.term", "*.fast", "*.store", "meta.json", ".managed.json", "verified"])
@pytest.mark.parametrize("harm", [flip, lambda file: file.write_bytes(b""), lambda file: file.unlink()])
def test_a_damaged_index_is_rebuilt(tracker, tmp_path, pattern, harm):
    tracker.add([ferry(0), ferry(1)])
    for _ in range(2):
        with Reader(tmp_path / "state") as reader:
            reader.search("ferry")
    files = list((tmp_path / "state" / "search").glob(pattern))
    assert files
    for file in files:
        harm(file)
    assert ids(tracker, "ferry") == ids(tracker, "aurora") == ["ferry0", "ferry1"]


def test_an_index_follows_a_store_that_was_replaced(tmp_path):
    with Tracker(tmp_path) as tracker:
        tracker.add([ferry(0), ferry(1), ferry(2)])
        tracker.search("ferry")
    shutil.rmtree(tmp_path / "store")
    with Tracker(tmp_path) as tracker:
        tracker.add(item("dam", 0, "Dam bursts"))
        assert (ids(tracker, "ferry"), ids(tracker, "dam")) == ([], ["dam"])
        tracker.add([item("held", 1, "Ferry report", embargo=at(99)), ferry(0)])
        assert ids(tracker, "ferry") == ["ferry0"]


def test_an_older_reader_and_the_writer_each_see_their_own_commit(tracker, tmp_path):
    tracker.add(ferry(0))
    with Reader(tmp_path / "state") as older:
        tracker.add([ferry(1), {"id": "ferry0", "status": "canceled"}])
        assert (ids(tracker, "ferry"), ids(older, "ferry")) == (["ferry1"], ["ferry0"])
        tracker.add(ferry(2))
        assert ids(tracker, "ferry") == ["ferry1", "ferry2"]


def test_indexing_goes_on_from_its_last_commit_after_a_crash(tmp_path):
    with Tracker(tmp_path) as tracker:
        tracker.add([item(n, n / 100, f"Bulletin {n}") for n in range(1200)])
    script = (
        "import os, sys, topicwire; from stream.search import follower; follower.SHEETS_A_COMMIT = 1\n"
        "topicwire.Reader(sys.argv[1]).search('x', on_progress=lambda done, _: done > 1100 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    totals = set()
    with Reader(tmp_path) as reader:
        assert reader.search("bulletin", on_progress=lambda _, total: totals.add(total)).total == 1200
    assert totals == {1200 - 1023}
