"""The longest and widest names fit on a phone."""

from playwright.sync_api import expect

from tests.harness.world import unique
from tests.webui.screen import NARROW, url_of

# Text that is cut short on purpose ends in an ellipsis, so what lies inside such a box doesn't count.
OFF_SCREEN = """() => {
  const isCut = (box) => box && (getComputedStyle(box).textOverflow === "ellipsis" || isCut(box.parentElement));
  const sticksOut = (element) => {
    const frame = element.closest("[role=dialog], [role=menu], form, .sidebar") ?? document.body;
    const [own, around] = [element, frame].map((box) => box.getBoundingClientRect());
    return own.width > 1 && (own.right > Math.min(around.right, innerWidth) + 1 || own.left < around.left - 1);
  };
  return [...document.querySelectorAll("body *")]
    .filter((element) => element.checkVisibility({ visibilityProperty: true }) && !isCut(element.parentElement))
    .filter(sticksOut)
    .map((element) => element.outerHTML.slice(0, 80));
}"""


def long_named_screens(town, viewport):
    """Yields a name and the page, at each screen that shows a name."""
    owner, member = (town.sign_up(unique(name).ljust(32, "W")) for name in "ab")
    server = owner.new_server(member, name="W" * 50)
    channel = owner.new_private_channel(server, member, name="w" * 32)
    owner.put(channel / "roles" / owner.new_role(server, "W" * 32, "manageChannels", holders=[member]))
    for person in (owner, member):
        person.patch("/me", displayName="W" * 50)
    owner.patch(channel, topic="W" * 200, category="W" * 100)
    mention = member.send(channel, f"@{owner.name}")
    owner.put(mention / "pin")
    owner.put(mention / "follow")
    owner.post(mention / "reports", reason="W" * 200)
    member.send(mention)
    member.send(member.converse(owner))

    visitor = town.open(path=f"/invite/{server.code}", viewport=viewport)
    expect(visitor.main).to_contain_text(server.name)
    yield "invite", visitor.page

    screen = town.open(owner, url_of(channel), viewport=viewport, reduced_motion="reduce")
    for opener in ("1 reply", "Show people", "Pins"):
        screen.click(opener)
        expect(screen.page.get_by_role("complementary")).to_contain_text(member.name)
        yield opener, screen.page
        screen.page.keyboard.press("Escape")
    yield "channel", screen.page
    screen.click("Open navigation")
    for opener in ("Invite", "Channel members", "Channel permissions", "Roles", "Leave server"):
        screen.click(opener)
        expect(screen.dialog).to_contain_text("W" * 32)
        yield opener, screen.page
        screen.page.keyboard.press("Escape")
    for opener in ("Inbox", "Threads", "Reports"):
        screen.click(opener)
        expect(screen.panel(opener)).to_contain_text(member.name)
        yield opener, screen.page
        screen.click("Close panel")
        screen.click("Open navigation")
    screen.click(member.name)
    expect(screen.message("hello")).to_be_visible()
    screen.click("Block this person")
    yield "conversation", screen.page


def test_long_names_push_nothing_off_a_phones_screen(town):
    found = {name: page.evaluate(OFF_SCREEN) for name, page in long_named_screens(town, NARROW)}
    assert not {name: elements for name, elements in found.items() if elements}
