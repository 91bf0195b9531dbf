"""A sample community, and a walk through every screen and dialog in it."""

from functools import partial

from playwright.sync_api import expect

from tests.webui.drafting import drafting
from tests.webui.screen import button, url_of


def sample_community(town):
    """Returns its owner and its #general. The names are fixed, so it needs a Hearth of its own."""
    mara, theo, ines, kofi, yuki, *others = map(
        town.sign_up, ["mara", "theo", "ines", "kofi", "yuki", "priya", "oskar", "lena", "spam_bot"]
    )
    server = mara.new_server(theo, ines, kofi, yuki, *others, name="Night Owl Games")
    general = server.general
    mara.patch(server, allowAgents=True)
    mara.put(server / "view", showAgents=True)
    builder = town.create_agent("buildbot")
    builder.join(server)
    mara.put(server / "bans" / others[-1], reason="Scam links")
    for person, name in [(mara, "Mara Lindqvist"), (yuki, "Yuki Takahashi"), (others[1], "Оскар")]:
        person.patch("/me", displayName=name)
    mara.patch(general, topic="Daily chatter. Bugs go in #playtests, with the build number.")
    mara.put(server / "members" / others[1] / "timeout", seconds=3600, reason="Take a breath")
    mara.new_role(server, "Moderator", "deleteMessages", "removeMembers", "banMembers", holders=[theo])
    mara.new_role(server, "Artist", holders=[ines, yuki])
    art, playtests = mara.new_channel(server, "art"), mara.new_channel(server, "playtests")
    for channel in (art, playtests):
        mara.patch(channel, category="Studio")
    mara.put(playtests / "mute")
    mara.new_private_channel(server, theo, ines, name="launch-plans")
    kofi.send(kofi.new_server(mara, name="Book Club").general, "Chapter nine tonight?")
    mara.new_server(name="Trail Runners")

    theo.send(general, "Morning! The lighthouse level is finally playable from start to finish.")
    fog = ines.send(general, "The new fog is in too. It rolls off the water when the lamp goes out.")
    for person, emoji in [(mara, "❤️"), (theo, "❤️"), (yuki, "❤️"), (kofi, "😮"), (others[0], "😮")]:
        person.react(fog, emoji)
    mara.put(fog / "pin")
    mara.put(fog / "follow")
    kofi.send(fog, "How does it run on the old laptop?")
    ines.send(fog, "A steady 60, to my own surprise.")
    yuki.send(fog, "It looks wonderful at dusk.")
    mara.send(general, "Lovely work, both of you. Can we get a build out for Friday's playtest?")
    builder.put("/me/commands", commands=[{"name": "build", "description": "Build the latest commit"}])
    built = builder.post(
        general / "messages",
        body="Build 412 is ready. All 318 checks passed: https://example.com/builds/412",
        actions=[{"id": "ship", "label": "Ship it"}, {"id": "again", "label": "Build again"}],
        sources=[
            {"kind": "web", "title": "The log of build 412", "url": "https://ci.example.com/412"},
            {"kind": "message", "title": "The new fog", "messageId": fog.id},
        ],
    )
    mara.post(general / "webhooks", name="Crash reports")
    mara.builder = builder
    for person in (theo, kofi, ines, yuki):
        person.put(server / "view", showAgents=True)
        person.react(built, "🎉")
    mara.post(general / "read")
    kofi.send(general, "Just played it. I fell off the pier twice and enjoyed it both times.")
    theo.react(yuki.send(general, "@mara the poster is nearly done, come and pick a colour in #art"), "👍")
    yuki.fill(art, ["Teal or amber?", "Or both, one for each side."])
    others[0].send(playtests, "Six people signed up for Friday.")
    crash = (
        '```\nFile "save.py", line 41, in write_slot\nsqlite3.OperationalError: database is locked (slot 2 of 3)\n```'
    )
    kofi.send(playtests, f"Saving on the pier gives me this:\n{crash}")
    advert = others[2].send(playtests, "Cheap game keys, today only!")
    for person, reason in [(theo, "An advert"), (ines, "Looks like a scam")]:
        person.post(advert / "reports", reason=reason)
    mara.send(mara.converse(ines), "Lunch on Thursday?")
    theo.send(theo.converse(mara), "Got a minute to talk about the trailer?")
    return mara, general


def tour(town, owner, general, viewport):
    """Yields a name and the page, at every screen and dialog."""
    visitor = town.open(viewport=viewport)
    expect(visitor.button("Sign in")).to_be_visible()
    yield "sign-in", visitor.page
    visitor.submit("Create account", {"Username": f"new_{viewport['width']}", "Password": "short"})
    expect(visitor.alert).to_be_visible()
    yield "sign-in-refused", visitor.page
    visitor.submit("Create account", {"Password": "long enough"})
    expect(visitor.main).to_contain_text("Create a server")
    yield "no-server", visitor.page
    visitor.page.goto(f"/invite/{owner.get(f'/servers/{general.serverId}/invite').code}")
    visitor.submit("Join")
    expect(visitor.button("Show them")).to_be_visible()
    yield "agents-question", visitor.page

    screen = town.open(owner, url_of(general), viewport=viewport)
    expect(screen.log.get_by_role("article")).to_have_count(6)
    yield "channel", screen.page
    for walk in (_conversation, _panels, _community, partial(_agents, owner.builder, general), _dialogs):
        for name in walk(screen):
            expect(screen.page.get_by_role("progressbar")).to_have_count(0)
            yield name, screen.page
            screen.page.keyboard.press("Escape")
            expect(screen.dialog.or_(screen.page.get_by_role("menu"))).to_have_count(0)


def _reveal(screen, opener):
    """On a narrow screen the lists and the members have to be opened."""
    if screen.button(opener).is_visible() and not screen.page.locator("main[inert]").count():
        screen.click(opener)


def _conversation(screen):
    mine = screen.log.get_by_role("article", name="Lovely work")
    screen.act(mine, "Add reaction")
    yield "reactions"
    screen.act(mine, "Edit")
    yield "editing"
    screen.act(mine, "Delete")
    yield "delete-message"
    screen.composer.fill("Thanks @")
    expect(screen.page.get_by_role("listbox")).to_be_visible()
    yield "mentions"
    screen.say("w" * 2001)
    yield "too-long"
    screen.composer.fill("")
    screen.page.keyboard.press("Control+k")
    yield "switcher"


def _panels(screen):
    _reveal(screen, "Open navigation")
    screen.click("Threads")
    yield "threads"
    screen.click("3 replies")
    expect(screen.replies.get_by_role("article")).to_have_count(3)
    yield "thread"
    _reveal(screen, "Open navigation")
    screen.click("Inbox")
    yield "inbox"
    for name, text in [("search", "the"), ("search-empty", "zebra")]:
        _reveal(screen, "Open navigation")
        screen.search(text)
        yield name
    _reveal(screen, "Open navigation")
    screen.search("locked database")
    screen.click("Try in any order")
    expect(screen.results.locator("mark")).to_have_count(2)
    yield "search-words"
    for action in (None, "Edit roles", "Remove", "Ban", "Block"):
        _reveal(screen, "Show people")
        theo = screen.members.get_by_role("listitem").filter(has_text="theo")
        theo.hover()
        if action:
            button(theo, action).click()
        yield f"member-{action or 'list'}"
    screen.page.keyboard.press("Escape")


def _community(screen):
    for name in ("Topic", "Pins"):
        screen.click(name)
        yield name
    theirs = screen.log.get_by_role("article", name="Just played it")
    screen.act(theirs, "More actions")
    yield "message-menu"
    for item in ("Report", "Time out author"):
        screen.act_from_menu(theirs, item)
        yield item
    _reveal(screen, "Open navigation")
    screen.click("Reports")
    yield "reports"
    _reveal(screen, "Open navigation")
    screen.choose("More options", "Audit log")
    yield "audit-log"
    _reveal(screen, "Open navigation")
    screen.click("playtests")
    expect(screen.button("Copy code")).to_be_visible()
    yield "code"


def _agents(agent, general, screen):
    _reveal(screen, "Open navigation")
    screen.click("general")
    screen.composer.fill("/b")
    expect(screen.page.get_by_role("listbox")).to_be_visible()
    yield "commands"
    screen.composer.fill("")
    asked = agent.get(general / "messages").messages[-1]
    text = "Teal has the better contrast against the night sky, so I would go with that, and"
    drafts = screen.log.locator(".draft, .working")
    with (
        drafting(agent, channelId=general.id, text="Building 413") as one,
        drafting(agent, parentId=asked.id, text=text) as other,
    ):
        expect(drafts).to_have_count(2)
        yield "drafts"
        # They are taken back, or a later screen would be checked while they fade.
        one["text"] = other["text"] = None
        expect(drafts).to_have_count(0)
    _reveal(screen, "Open navigation")
    screen.choose("More options", "Webhooks")
    screen.submit("Create", {"Webhook name": "Nightly builds"})
    expect(screen.button("Copy for Slack")).to_be_visible()
    yield "webhooks"


def _dialogs(screen):
    _reveal(screen, "Open navigation")
    screen.click("launch-plans")
    _reveal(screen, "Open navigation")
    yield "lists"
    _reveal(screen, "Open navigation")
    for name in [
        "Create server",
        "Join server",
        "Create channel",
        "New message",
        "Invite",
        "Channel members",
        "Channel permissions",
        "Roles",
        "Bans",
        "Leave server",
        "More options",
        "Account menu",
    ]:
        screen.click(name)
        yield name
    for menu, items in {
        "More options": [
            "Topic and category",
            "Timeouts",
            "Rename channel",
            "Delete channel",
            "Rename server",
            "Hand over server",
            "Delete server",
        ],
        "Account menu": ["Display name", "Keyboard shortcuts", "Blocked accounts", "Change password", "Delete account"],
    }.items():
        for item in items:
            screen.choose(menu, item)
            expect(screen.dialog).to_be_visible()
            yield item
    screen.click("ines")
    expect(screen.message("Lunch on Thursday?")).to_be_visible()
    yield "conversation"
