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


def test_an_unread_conversation_stays_in_view_however_its_list_is_scrolled(town, ana, lab):
    people = [town.person("pal") for _ in range(9)]
    for person in people:
        person.join(lab)
        person.send(conversation := person.converse(ana))
        ana.post(conversation / "read")
    screen = town.open(ana, viewport={"width": 1280, "height": 480})
    writers = [people[0], people[-1]]
    for person in writers:
        person.send(person.converse(ana))
        screen.expect_unread(person.name, 1)
    for top in (1000, 0):
        scrolled = screen.conversations.evaluate("(list, top) => (list.scrollTop = top, list.scrollTop > 0)", top)
        assert scrolled == bool(top)
        for person in writers:
            expect(screen.button(person.name)).to_be_in_viewport(ratio=0.9)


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
