from uuid import uuid4

from manual.pages import PAGES
from manual.reading import Reader


def test_the_page_on_kafka_can_be_followed(broker, tmp_path):
    """Each block has a topic of its own, as a reader would have chosen one way or the other."""
    (tmp_path / "empty").mkdir()
    for nth, block in enumerate(PAGES["docs/kafka.md"].code("sh")):
        with Reader(tmp_path / str(nth), tmp_path / "empty", broker.url(f"news-{uuid4().hex[:8]}")) as reader:
            reader.commands(block)
