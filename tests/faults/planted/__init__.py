"""Faults to plant in a recorded history. Each names the promise that the checker must then find broken."""

from tests.faults.planted import agents, community, delivery
from tests.faults.planted.tamperer import PLANTED, Tamperer, lasting_send

__all__ = ["PLANTED", "Tamperer", "agents", "community", "delivery", "lasting_send"]
