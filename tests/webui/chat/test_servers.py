import re

from playwright.sync_api import expect

from tests.webui.screen import BG, NO_SERVER, PANEL, RAIL, button, expect_danger, url_of


def expect_servers(screen, *names):
    expect(screen.servers.get_by_role("button")).to_have_text([*names, "", ""])


def expect_channels(screen, *names):
    expect(screen.channels.get_by_role("button")).to_have_text(list(names))


def test_06_1_a_new_server_is_listed_and_selected(ana, anas):
    anas.click("Create server")
    anas.submit("Create", {"Server name": "  Den "})
    expect(button(anas.servers, "Den")).to_have_attribute("aria-current", "true")
    anas.expect_open("general")
    anas.expect_members(ana)


def test_06_2_a_bad_server_name_is_refused(anas):
    anas.click("Create server")
    for name in (" ", "x" * 51):
        anas.submit("Create", {"Server name": name})
        expect(anas.alert).to_contain_text("1 to 50")
    anas.submit("Cancel")
    expect_servers(anas, "Lab")


def test_06_3_invite_shows_the_same_code_each_time(lab, bens):
    for _ in range(2):
        bens.click("Invite")
        code = bens.dialog.get_by_role("textbox", name="Invite code")
        expect(code).to_have_value(lab.code)
        expect(code).not_to_be_editable()
        bens.click("Close")


def test_06_4_joining_lists_and_selects_the_server(cyd, lab, bens):
    for server in (cyd.new_server(name="Den"), lab):
        bens.click("Join server")
        bens.submit("Join", {"Invite code": server.code})
        expect(button(bens.servers, server.name)).to_have_attribute("aria-current", "true")
        expect_servers(bens, "Lab", "Den")


def test_06_5_an_unknown_code_is_refused(anas):
    anas.click("Join server")
    anas.submit("Join", {"Invite code": "nonsense"})
    expect(anas.alert).to_have_text("That invite code doesn't work.")


def test_06_6_servers_are_listed_in_joining_order(ana, ben, bens):
    older, newer = ana.new_server(name="Older"), ana.new_server(name="Newer")
    ana.new_server(name="Not his")
    ben.join(newer)
    ben.join(older)
    expect_servers(bens, "Lab", "Newer", "Older")


def test_06_10_without_a_server_there_is_no_feed(town, cyd):
    screen = town.open(cyd)
    expect(screen.main).to_contain_text(NO_SERVER)
    expect(screen.log.or_(screen.composer)).to_have_count(0)


def test_07_2_selecting_a_server_lists_its_channels_and_opens_general(ana, ben, bens):
    den = ana.new_server(ben, name="Den")
    for name in ("zoo", "art"):
        ana.new_channel(den, name)
    for _ in range(2):
        bens.click("Den")
        expect_channels(bens, "general", "zoo", "art")
        bens.expect_open("general")
        bens.click("zoo")


def test_07_4_a_bad_or_taken_channel_name_is_refused(anas):
    anas.click("Create channel")
    anas.submit("Create", {"Channel name": "Not Valid"})
    expect(anas.alert).to_contain_text("lowercase")
    anas.submit("Create", {"Channel name": "general"})
    expect(anas.alert).not_to_contain_text("lowercase")
    anas.submit("Cancel")
    expect_channels(anas, "general")


def test_07_6_a_message_shows_only_in_its_own_channel(ana, lab, anas, bens):
    ana.new_channel(lab)
    anas.click("releases")
    anas.say("v2 is out")
    bens.expect_unread("releases", 1)
    bens.expect_messages([])
    bens.click("releases")
    anas.say("and v3")
    bens.expect_messages(["v2 is out", "and v3"])


def test_07_9_the_columns_keep_their_places_and_colours(ana, lab, anas):
    ana.fill(lab.general, [f"line {n}" for n in range(30)])
    expect(anas.message("line 29")).to_be_in_viewport()
    expect(anas.composer).to_be_in_viewport(ratio=1)
    columns = {anas.servers: RAIL, anas.channels: PANEL, anas.main: BG}
    for column, color in columns.items():
        expect(column).to_have_css("background-color", color)
    rail, channels, main = [column.bounding_box() for column in columns]
    assert (rail["x"], rail["height"]) == (0, 800)
    assert rail["x"] < channels["x"] < main["x"]
    assert main["width"] > 1280 / 2
    expect(anas.main.get_by_role("button", name=re.compile("Create|Join|Invite|Leave"))).to_have_count(0)


def test_09_1_members_are_alphabetical_with_the_owner_marked(town, ana, ben, lab, bens):
    abe, zoe = town.person("abe"), town.person("Zoe")
    zoe.join(lab)
    abe.join(lab)
    bens.expect_members(abe, ana, ben, zoe)
    expect(bens.members.get_by_role("listitem").filter(has_text="Owner")).to_contain_text(ana.name)


def test_09_2_the_member_list_is_live(ana, ben, cyd, lab, bens):
    cyd.join(lab)
    bens.expect_members(ana, ben, cyd)
    cyd.post(lab / "leave")
    bens.expect_members(ana, ben)


def test_09_3_leaving_selects_another_server(ana, ben, anas, bens):
    ben.new_server(name="Den")
    bens.click("Leave server")
    bens.submit("Leave")
    expect_servers(bens, "Den")
    expect(button(bens.servers, "Den")).to_have_attribute("aria-current", "true")
    anas.expect_members(ana)


def test_09_4_the_owner_cannot_leave(anas):
    anas.click("Leave server")
    anas.submit("Leave")
    expect(anas.alert).to_have_text("Owners can't leave their own server.")


def test_09_6_removal_takes_the_server_from_every_browser(town, ana, ben, anas, bens):
    other = town.open(ben)
    other.expect_open("general")
    anas.act(anas.member(ben), "Remove")
    expect(anas.dialog).to_have_accessible_name("Remove member")
    anas.submit("Remove")
    for screen in (bens, other):
        expect(screen.main).to_contain_text(NO_SERVER)
        expect_servers(screen)
    anas.expect_members(ana)


def test_09_9_members_are_the_last_column_and_removing_is_destructive(ben, anas):
    box = anas.members.bounding_box()
    assert (box["x"] + box["width"], box["height"]) == (1280, 800)
    expect(anas.members).to_have_css("background-color", PANEL)
    anas.member(ben).hover()
    expect_danger(anas.button("Remove"))
    expect_danger(anas.button("Leave server"))


def test_13_1_a_private_channel_shows_to_its_creator_alone(ana, lab, anas, bens):
    anas.click("Create channel")
    anas.checkbox("Private").check()
    anas.submit("Create", {"Channel name": "planning"})
    anas.expect_open("planning")
    ana.new_channel(lab)
    expect_channels(bens, "general", "releases")


def test_13_2_a_public_channel_shows_to_everyone(anas, bens):
    anas.click("Create channel")
    anas.submit("Create", {"Channel name": "releases"})
    anas.expect_open("releases")
    expect(anas.composer).to_be_focused()
    expect_channels(bens, "general", "releases")


def test_13_3_an_added_member_gets_the_channel_with_its_history(ana, ben, lab, anas, bens):
    ana.send(ana.new_private_channel(lab), "the plan")
    anas.click("planning")
    anas.click("Channel members")
    anas.submit("Add", {"Username": ben.name})
    bens.click("planning")
    bens.expect_messages(["the plan"])
    expect(bens.divider).to_have_count(0)


def test_13_4_a_removed_member_lands_in_general(ana, ben, lab, anas, bens):
    ana.new_private_channel(lab, ben)
    for screen in (anas, bens):
        screen.click("planning")
    anas.click("Channel members")
    button(anas.dialog.get_by_role("listitem").filter(has_text=ben.name), "Remove").click()
    bens.expect_open("general")
    expect_channels(bens, "general")


def test_13_5_channel_members_lists_the_owner_first_and_live(town, ana, ben, lab, anas, bens):
    abe = town.person("abe")
    abe.join(lab)
    planning = ana.new_private_channel(lab, ben)
    for screen in (anas, bens):
        screen.click("planning")
    anas.click("Channel members")
    bens.choose("More options", "See who has access")
    ana.post(planning / "members", username=abe.name)
    for screen in (anas, bens):
        expect(screen.dialog.get_by_role("listitem")).to_have_text([f"{ana.name} Owner", abe.name, ben.name])
    expect(bens.dialog.get_by_role("button")).to_have_accessible_name("Close")


def test_14_1_a_ban_ends_the_membership_at_once(ana, ben, anas, bens):
    anas.act(anas.member(ben), "Ban")
    expect(anas.dialog).to_have_accessible_name("Ban member")
    anas.submit("Ban")
    expect(bens.main).to_contain_text(NO_SERVER)
    anas.expect_members(ana)


def test_14_2_a_banned_person_cannot_join(ana, ben, lab, bens):
    ana.put(lab / "bans" / ben)
    bens.click("Join server")
    bens.submit("Join", {"Invite code": lab.code})
    expect(bens.alert).to_have_text("You're banned from this server.")


def test_14_3_a_banned_persons_messages_stay(ana, ben, lab, anas):
    ben.send(lab.general, "my last word")
    ana.put(lab / "bans" / ben)
    anas.expect_members(ana)
    expect(anas.message("my last word")).to_contain_text(ben.name)


def test_14_6_the_ban_list_is_live_and_a_ban_can_be_lifted(ana, ben, cyd, lab, anas):
    cyd.join(lab)
    anas.click("Bans")
    for person in (cyd, ben):
        ana.put(lab / "bans" / person)
    banned = anas.dialog.get_by_role("listitem")
    expect(banned).to_contain_text([ben.name, cyd.name])
    button(banned.first, "Unban").click()
    expect(banned).to_have_text([re.compile(cyd.name)])
    ben.join(lab)


def test_a_channel_can_be_renamed_and_deleted_but_never_general(ana, lab, anas, bens):
    anas.click("More options")
    expect(anas.page.get_by_role("menuitem")).to_have_text(
        ["Topic and category", "Timeouts", "Audit log", "Rename server", "Hand over server", "Delete server"]
    )
    anas.page.keyboard.press("Escape")
    ana.new_channel(lab)
    for screen in (anas, bens):
        screen.click("releases")
    anas.choose("More options", "Rename channel")
    anas.submit("Rename", {"Channel name": "shipping"})
    bens.expect_open("shipping")
    anas.choose("More options", "Delete channel")
    anas.submit("Delete")
    for screen in (anas, bens):
        screen.expect_open("general")
        expect_channels(screen, "general")


def test_a_server_can_be_renamed_handed_over_and_deleted(ben, anas, bens):
    anas.choose("More options", "Rename server")
    anas.submit("Rename", {"Server name": "Workshop"})
    expect_servers(bens, "Workshop")
    anas.choose("More options", "Hand over server")
    anas.submit("Hand over", {"New owner": ben.name})
    expect(anas.member(ben)).to_contain_text("Owner")
    expect(anas.button("Roles")).to_have_count(0)
    bens.choose("More options", "Delete server")
    bens.submit("Delete", {"Server name": "Lab"})
    expect(bens.alert).to_have_text("Type the server's name to confirm.")
    bens.submit("Delete", {"Server name": "workshop "})
    for screen in (anas, bens):
        expect(screen.main).to_contain_text(NO_SERVER)


def test_a_replaced_invite_code_shows_live(ana, lab, anas, bens):
    for screen in (anas, bens):
        screen.click("Invite")
    code = bens.dialog.get_by_role("textbox", name="Invite code")
    expect(code).to_have_value(lab.code)
    anas.click("Replace code")
    expect(code).not_to_have_value(lab.code)
    expect(code).to_have_value(ana.get(lab / "invite").code)


def test_a_link_to_somewhere_hidden_lands_in_the_persons_own_server(town, ana, ben, cyd, lab):
    for hidden in (url_of(ana.new_private_channel(lab)), url_of(cyd.new_server().general), "/conversations/7"):
        expect(town.open(ben, hidden).page).to_have_url(url_of(lab.general))
