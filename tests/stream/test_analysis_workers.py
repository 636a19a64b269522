import multiprocessing

from state.articles import Article
from stream.workers import analysed

BATCHES = [[Article(title=f"Texaco sues Pennzoil for {n} billion")] * (n % 3) for n in range(12)]


def test_the_share_of_a_dead_worker_is_analysed_all_the_same(caplog):
    before, found = set(multiprocessing.active_children()), []
    for arrivals in analysed(BATCHES, workers=1):
        found.append(arrivals)
        if len(found) == 2:
            [worker] = set(multiprocessing.active_children()) - before
            worker.kill()
    assert found == list(analysed(BATCHES, workers=0))
    assert caplog.text.count("worker died") == 1


def test_no_worker_outlives_a_replay_that_is_broken_off(caplog):
    before, ahead = set(multiprocessing.active_children()), analysed(BATCHES, workers=2)
    next(ahead)
    assert len(set(multiprocessing.active_children()) - before) == 2
    ahead.close()
    assert set(multiprocessing.active_children()) == before
    assert not caplog.text
