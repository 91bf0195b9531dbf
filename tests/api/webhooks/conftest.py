import httpx
import pytest

from testbed.launcher import PATIENCE


@pytest.fixture
async def hook(ana, lab, general, agents_in_lab):
    """A webhook in #general. Ana shows agents, and Ben doesn't."""
    await ana.put(lab / "view", showAgents=True)
    return await ana.post(general / "webhooks", 201, name=" Builds ")


@pytest.fixture
async def sender():
    async with httpx.AsyncClient(verify=False, trust_env=False, timeout=PATIENCE) as client:
        yield client
