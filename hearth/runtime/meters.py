"""What has happened in this process since its last report. The dashboard's reporter resets it each second."""

from collections import defaultdict

counts: defaultdict[str, float] = defaultdict(int)
"""A name may have a label after a colon, as in `closes:lost`."""
