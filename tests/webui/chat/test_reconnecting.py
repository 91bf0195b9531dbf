import pytest
from playwright.sync_api import expect

from tests.harness.proxy import Proxy
from tests.webui.traffic import Traffic

RECONNECTING = "Reconnecting…"


@pytest.fixture
def far(town, ben, lab, proxy):
    """Ben's browser, behind a network that can fail."""
    screen = town.open(ben, through=proxy)
    screen.expect_open("general")
    screen.say("online")
    expect(screen.message("online")).to_be_visible()
    return screen


def contents_of(screen):
    """Without the divider, which stays for as long as a visit lasts."""
    return [line for line in screen.page.locator("body").aria_snapshot().splitlines() if 'separator "New"' not in line]


def expect_same_after_reload(screen):
    # The pointer may be resting on a row, which would then show its buttons.
    screen.page.mouse.move(0, 0)
    seen = contents_of(screen)
    screen.page.reload()
    for _ in range(200):
        if (reloaded := contents_of(screen)) == seen:
            break
    assert reloaded == seen


def test_21_5_the_status_shows_while_the_link_is_down(far, proxy):
    proxy.cut()
    expect(far.status).to_have_text(RECONNECTING)
    proxy.restore()
    expect(far.status).to_have_count(0)


def test_21_6_after_catching_up_the_screen_equals_a_reload(ana, ben, cyd, lab, far, proxy):
    planning = ana.new_private_channel(lab, ben)
    edited, deleted = ana.fill(lab.general, ["to edit", "to delete"])
    ana.send(edited, "first reply")
    far.click("1 reply")
    far.expect_messages(["first reply"], far.replies)
    proxy.cut()
    expect(far.status).to_be_visible()

    ana.patch(edited, body="edited")
    ana.delete(deleted)
    ana.react(edited)
    ana.send(edited, "second reply")
    cyd.join(lab)
    ana.send(ana.new_channel(lab), f"@{ben.name}")
    ana.delete(planning / "members" / ben)
    cyd.send(cyd.converse(ben))
    ben.send(lab.general, "from another device")
    proxy.restore()

    expect(far.status).to_have_count(0)
    far.expect_messages(["online", "edited", "from another device"])
    far.expect_unread("Inbox", 1)
    expect_same_after_reload(far)


def test_a_send_while_offline_goes_out_when_the_link_is_back(ben, lab, far, proxy):
    proxy.cut()
    expect(far.status).to_be_visible()
    far.say("anyone?")
    expect(far.log.get_by_role("article", name="anyone?")).to_contain_text("Waiting for the connection")
    proxy.restore()
    expect(far.message("anyone?")).to_be_visible()
    expect(far.alert).to_have_count(0)
    assert ben.bodies(lab.general) == ["online", "anyone?"]


def test_signed_out_while_offline_ends_at_the_sign_in_screen(ben, far, proxy):
    proxy.cut()
    expect(far.status).to_be_visible()
    ben.post("/auth/signout")
    proxy.restore()
    expect(far.button("Sign in")).to_be_visible()


def test_21_3_when_replay_is_impossible_the_page_reloads_its_data_once(town, ana, ben, lab):
    screen = town.open(ben, path=None)
    # As after a restored backup, the page's position is ahead of the server's.
    screen.page.add_init_script("""
      window.WebSocket = class extends WebSocket {
        constructor(url) {
          super(window.socket ? url.replace(/since=\\d+/, "since=999999") : url);
          window.socket = this;
        }
      };
    """)
    traffic = Traffic(screen)
    screen.say("before")
    expect(screen.message("before")).to_be_visible()
    page = f"/channels/{lab.general.id}/messages"
    earlier = traffic.paths.count(page)
    screen.page.evaluate("socket.onmessage = null")
    ana.send(lab.general, "missed")
    screen.page.evaluate("socket.close()")
    screen.expect_messages(["before", "missed"])
    ana.send(lab.general, "live again")
    screen.expect_messages(["before", "missed", "live again"])
    assert traffic.paths.count(page) == earlier + 1


def test_a_link_that_goes_silent_is_noticed_and_replaced(launch, town_of):
    town = town_of(launch(HEARTH_HEARTBEAT_SECONDS=0.5))
    ana, ben = town.person("ana"), town.person("ben")
    lab = ana.new_server(ben)
    with Proxy(town.hearth.port) as proxy:
        screen = town.open(ben, through=proxy)
        screen.say("online")
        expect(screen.message("online")).to_be_visible()
        screen.expect_members(ana, ben)
        proxy.drop()
        ana.send(lab.general, "missed")
        expect(screen.status).to_have_text(RECONNECTING)
        # The browser's other connections are dead too, and would hold up the reload.
        proxy.cut()
        proxy.restore()
        screen.expect_messages(["online", "missed"])
        expect(screen.status).to_have_count(0)
        screen.say("back")
        expect(screen.message("back")).to_be_visible()
        expect_same_after_reload(screen)
