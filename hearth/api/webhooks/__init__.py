"""Webhooks over HTTP. `routes.py` answers, `intake.py` decides who waits, and `payloads.py` reads what was sent."""
