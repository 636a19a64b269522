"""The CPU time of a whole `topicwire replay`, all processes, as a multiple of merely tokenising and counting."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scoring import Data, parser, row
from sklearn.feature_extraction.text import TfidfVectorizer

ROUNDS = 3


def counting_seconds(texts: list[str]) -> float:
    started = time.process_time()
    TfidfVectorizer().fit_transform(texts)
    return time.process_time() - started


def replay(path: Path, *options: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as state:
        # A fresh interpreter starts it, since a child's peak memory would otherwise count ours.
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
            "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
        )
        command = [sys.executable, "-m", "topicwire", "replay", str(path), "--state", state, *options]
        started = time.perf_counter()
        cpu, kilobytes = map(float, subprocess.check_output([sys.executable, "-c", measure, *command]).split())
        wall = time.perf_counter() - started
        disk = sum(file.stat().st_size for file in Path(state).rglob("*") if file.is_file())
    return {"cpu": cpu, "wall": wall, "peak MB": kilobytes / 1024, "disk MB": disk / 2**20}


def measure(data: Data, stream: str) -> None:
    """Each figure is from the best of a few rounds, in which the two take turns."""
    texts = ["\n".join(filter(None, (article.title, article.body))) for article in data.articles(stream)]
    rounds = [(counting_seconds(texts), replay(data.path(stream))) for _ in range(ROUNDS)]
    counting, best = min(seconds for seconds, _ in rounds), min((used for _, used in rounds), key=lambda u: u["cpu"])
    row(stream, {"ratio": best["cpu"] / counting, "tf-idf": counting, **best, "articles/s": len(texts) / best["wall"]})


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("streams", nargs="*", default=["reuters87", "longform"])
    arguments = options.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for name in arguments.streams:
        measure(arguments.data, name)
