"""Importing a community's history from Discord or Slack.

`discord.py` and `slack.py` read the files into an `Export`, with nothing stored yet. `running.py` then makes a `Plan`
from it, writes the messages where nobody can see them, and publishes the server in one transaction.
"""
