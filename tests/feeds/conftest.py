import os

import pytest
from feed_rig import Site


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
async def site():
    async with Site() as served:
        yield served


@pytest.fixture
async def other_site():
    async with Site() as served:
        yield served
