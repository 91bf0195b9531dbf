"""Reading RSS and Atom. No model is involved."""

import asyncio
import io
from hashlib import sha256
from typing import NamedTuple

import feedparser
import httpx2

from hearth.resident.access import Declined

LARGEST_FEED = 2_000_000
SECONDS = 20
SUMMARY_LENGTH = 1000


class Item(NamedTuple):
    key: str
    title: str
    link: str
    summary: str


async def read_feed(url: str) -> list[Item]:
    # As a stream, since feedparser would take bytes for the name of a file if they could be one.
    feed = await asyncio.to_thread(feedparser.parse, io.BytesIO(await _fetch(url)))
    if not feed.get("version"):
        raise Declined("Its feed isn't RSS or Atom.")
    items = (_item(entry) for entry in feed.entries)
    return list({item.key: item for item in items}.values())


def _item(entry: dict[str, str]) -> Item:
    title, link = (" ".join(entry.get(name, "").split())[:200] for name in ("title", "link"))
    summary = entry.get("summary", "")[:SUMMARY_LENGTH]
    identity = entry.get("id") or entry.get("link") or title + summary
    return Item(sha256(identity.encode(errors="replace")).hexdigest()[:16], title, link, summary)


async def _fetch(url: str) -> bytes:
    """It follows no redirect, which would fetch what the profile doesn't list, and unpacks nothing."""
    body = bytearray()
    try:
        async with (
            asyncio.timeout(SECONDS),
            httpx2.AsyncClient(headers={"Accept-Encoding": "identity"}, timeout=None) as http,
            http.stream("GET", url) as response,
        ):
            if response.status_code != 200:
                advice = "; list its new address" if response.is_redirect else ""
                raise Declined(f"Its feed answered {response.status_code}{advice}.")
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > LARGEST_FEED:
                    raise Declined(f"Its feed is over {LARGEST_FEED:,} bytes.")
    except (TimeoutError, httpx2.HTTPError):
        raise Declined(f"Its feed can't be reached, or took over {SECONDS} seconds.") from None
    return bytes(body)
