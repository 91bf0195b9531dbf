"""How long the web app keeps a person waiting, on loopback and on a link with a round trip of 100 ms."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Browser

from bench.interfaces import RUNS, report, small_and_large
from bench.slow_link import slow_link
from testbed.chromium import open_chromium
from testbed.seeding import Room

AIMING_MS = 200  # About how long a pointer is over its target before the click.


def time_loading() -> None:
    with small_and_large() as (hearth, rooms), slow_link(hearth.port, 0.1) as distant, open_chromium() as browser:
        for size, room in rooms.items():
            for link, url in (("loopback", hearth.url), ("100 ms", distant)):
                figures = defaultdict(list)
                for _ in range(RUNS):
                    for what, ms in _visit(browser, url, room).items():
                        figures[what].append(ms)
                for what, times in figures.items():
                    report(f"{size.title()}, {link}: {what}", times, "ms")


def _visit(browser: Browser, url: str, room: Room) -> dict[str, float]:
    with closing(browser.new_context(viewport={"width": 1280, "height": 800})) as context:
        context.add_cookies([{"name": "hearth_session", "value": room.members[0].secret, "url": url}])
        context.add_init_script(path=Path(__file__).with_name("browser.js"))
        page, times = context.new_page(), {}
        for cache in ("empty", "full"):
            page.goto(url, wait_until="commit")
            times[f"first messages, {cache} cache"] = page.evaluate("bench.firstMessages")
            times[f"first paint, {cache} cache"] = page.evaluate("bench.firstPaint()")
            page.wait_for_timeout(300)
        times["switch, first visit"] = page.evaluate("bench.switchTo('topic-1')")
        page.get_by_role("button", name="topic-2", exact=True).hover()
        page.wait_for_timeout(AIMING_MS)
        times["switch, first visit by mouse"] = page.evaluate("bench.switchTo('topic-2')")
        times["switch, second visit"] = page.evaluate("bench.switchTo('topic-1')")
        return times
