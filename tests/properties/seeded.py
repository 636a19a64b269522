"""How long the property tests search, and from which seed. `fuzz.py` sets both through the environment."""

import os

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("FUZZ_TIMES", "1"))
SEED = int(os.environ.get("FUZZ_SEED", "0"))


def searching(examples):
    chosen = settings(max_examples=examples * TIMES, deadline=None, database=None, suppress_health_check=HealthCheck)
    return lambda test: seed(SEED)(chosen(test))


def for_all(*strategies, examples=100):
    """The strategies fill the test's last parameters."""
    return lambda test: searching(examples)(given(*strategies)(test))


def spliced(*pieces, most=10):
    """Text of a parser's own vocabulary, with any character between: random text alone would not get far."""
    known = st.sampled_from(pieces)
    return st.lists(st.one_of(known, known.map(str.upper), st.text(max_size=1)), max_size=most).map("".join)


def damaged(originals, pieces):
    """One of some documents, with a few stretches replaced."""

    def apply(data, edits):
        for at, length, piece in edits:
            data = data[: at % len(data)] + piece + data[at % len(data) + length :] or b" "
        return data

    edit = st.tuples(st.integers(0, 1999), st.integers(0, 20), st.sampled_from(pieces))
    return st.builds(apply, st.sampled_from(originals), st.lists(edit, min_size=1, max_size=4))
