"""Fetching and parsing the RSS or Atom feed of a schedule."""

import asyncio
import io
from hashlib import sha256
from typing import NamedTuple

import feedparser
import httpx2

from hearth.resident.policy.access import Declined

MAX_BYTES = 2_000_000
MAX_SECONDS = 20
SUMMARY_LENGTH = 1000


class Item(NamedTuple):
    key: str
    title: str
    link: str
    summary: str


async def read_rss(url: str) -> list[Item]:
    # feedparser gets a file object, because it would try to open plain bytes as a file name.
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
    """Redirects are refused, since the profile doesn't list their targets. Nothing is decompressed."""
    body = bytearray()
    try:
        async with (
            asyncio.timeout(MAX_SECONDS),
            httpx2.AsyncClient(headers={"Accept-Encoding": "identity"}, timeout=None) as http,
            http.stream("GET", url) as response,
        ):
            if response.status_code != 200:
                advice = "; list its new address" if response.is_redirect else ""
                raise Declined(f"Its feed answered {response.status_code}{advice}.")
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise Declined(f"Its feed is over {MAX_BYTES:,} bytes.")
    except (TimeoutError, httpx2.HTTPError):
        raise Declined(f"Its feed can't be reached, or took over {MAX_SECONDS} seconds.") from None
    return bytes(body)
