"""Runs real Hearths for the tests, and uses them as people and agents do."""
