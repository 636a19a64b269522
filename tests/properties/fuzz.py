"""A longer search by the property tests and schemathesis, from a new seed.

python tests/properties/fuzz.py [--times 30] [--seed N] [PYTEST OPTION...]
"""

import argparse
import os
import random
import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=30, help="how many times the usual number of examples")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options, rest = parser.parse_known_args()
    print(f"To repeat this run: --times {options.times} --seed {options.seed}")
    os.environ.update(FUZZ_TIMES=str(options.times), FUZZ_SEED=str(options.seed))
    sys.exit(pytest.main([str(Path(__file__).parent), "-q", *rest]))
