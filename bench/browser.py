"""The web app in Chromium, as the owner of the busy service's largest server."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import uvloop
from playwright.sync_api import Page

from bench import busy, workloads
from bench.clients import connect
from bench.contenders import Hearth, Postgres
from bench.traffic import Talk
from testbed.chromium import open_chromium
from testbed.seeding import Room


def time_browser(postgres: Postgres) -> None:
    service = busy.busy()
    room = max(service.plan.rooms, key=lambda room: len(room.members))
    server = Hearth(postgres, service.plan)
    with server.running(), open_chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        url = f"http://127.0.0.1:{server.port}"
        page.context.add_cookies([{"name": "hearth_session", "value": room.members[0].secret, "url": url}])
        page.add_init_script(path=Path(__file__).with_suffix(".js"))
        page.goto(url)
        page.wait_for_selector("article")
        page.wait_for_selector(".member")
        print(f"JavaScript for the first screen: {page.evaluate('bench.scriptBytes()') / 1000:.0f} KB as served")
        _switching(page, room)
        _long_feed(page, server, room)
        _memory(page, server, room)


def _switching(page: Page, room: Room) -> None:
    for visit in ("first", "second"):
        times = [page.evaluate("name => bench.switchTo(name)", f"topic-{n}") for n in range(1, room.channels)]
        print(f"Channel switch, {visit} visit: median {median(times):.0f} ms, worst {max(times):.0f} ms")


def _long_feed(page: Page, server: Hearth, room: Room) -> None:
    page.evaluate("bench.switchTo('general')")
    page.evaluate("bench.loadEarlier(99)")
    for where in ("reading back", "at the present"):
        if where == "at the present":
            page.click(".to-present")
        page.evaluate("bench.takeLongTasks()")
        _talk(server, room, rate=50, seconds=15)
        tasks = page.evaluate("bench.takeLongTasks()")
        print(f"5,000 loaded and 50 a second arriving, {where}: tasks over 50 ms: {[round(ms) for ms in tasks]}")


def _memory(page: Page, server: Hearth, room: Room) -> None:
    devtools = page.context.new_cdp_session(page)
    sizes = []
    for _ in range(5):
        _talk(server, room, rate=1000, seconds=10)
        page.wait_for_timeout(1000)
        devtools.send("HeapProfiler.collectGarbage")
        sizes.append(f"{devtools.send('Runtime.getHeapUsage')['usedSize'] / 1e6:.1f}")
    print(f"Heap after each 10,000 events: {', '.join(sizes)} MB")


def _talk(server: Hearth, room: Room, rate: int, seconds: int) -> None:
    async def talk() -> None:
        speakers = Room(room.id, room.moderators, room.moderators)
        talk = Talk(server, [speakers], await connect(server, speakers.members))
        await workloads.at_rate(talk.senders(len(speakers.members), "socket"), rate, seconds)
        await talk.check()

    with ThreadPoolExecutor(1) as thread:  # Playwright has this thread's event loop.
        thread.submit(uvloop.run, talk()).result()
