"""The sidebar, and what its dialogs say about access."""

from playwright.sync_api import expect


def test_an_unread_conversation_shows_below_many_channels(ana, ben, lab, anas):
    ana.patch(lab, allowAgents=True)
    for number in range(20):
        ana.new_channel(lab, f"room-{number}")
    ben.send(ben.converse(ana))
    expect(anas.button(ben.name)).to_be_in_viewport(ratio=1)
    assert anas.page.locator(".tools").bounding_box()["height"] < 800 / 5
    expect(anas.checkbox("Allow agents")).to_have_accessible_description("Turning this off removes every agent.")


def test_dialogs_say_what_access_follows(ana, ben, cyd, lab, anas):
    cyd.join(lab)
    builder = ana.new_role(lab, "Builder", "manageChannels", holders=[ana])
    ana.put(ana.new_private_channel(lab) / "roles" / builder)
    anas.click("planning")
    expect(anas.member(ana).get_by_role("img", name="Can see #planning")).to_be_visible()
    expect(anas.members.get_by_role("img")).to_have_count(1)
    anas.click("Leave server")
    anas.click("Hand over server")
    expect(anas.dialog).to_contain_text("every private channel")
    anas.submit("Hand over", {"New owner": f"@{ben.name}"})
    anas.click("Channel members")
    expect(anas.checkbox("Builder")).to_have_accessible_description("Without this, you lose the channel at once.")
    anas.click("Close")
    anas.click("Create channel")
    expect(anas.dialog).to_contain_text("the server's owner")
