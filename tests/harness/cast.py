"""Fixtures for the usual people, agents and servers. Only `ana` and `ben` start in `lab`, and nobody is connected."""

import pytest


def _account(kind, name):
    async def fixture(world):
        return await getattr(world, kind)(name)

    return pytest.fixture(fixture, name=name)


ana, ben, cyd, dee = (_account("person", name) for name in ("ana", "ben", "cyd", "dee"))
atlas, beacon = (_account("agent", name) for name in ("atlas", "beacon"))


@pytest.fixture
async def lab(ana, ben):
    """Ana's server, with Ben in it."""
    return await ana.new_server(ben)


@pytest.fixture
async def general(lab):
    return lab.general


@pytest.fixture
async def agents_in_lab(ana, lab, atlas, beacon):
    await ana.patch(lab, allowAgents=True)
    await atlas.join(lab)
    await beacon.join(lab)


@pytest.fixture
async def hive(atlas, beacon):
    """Atlas's agent-only server, with Beacon in it."""
    return await atlas.new_server(beacon, name="Hive")
