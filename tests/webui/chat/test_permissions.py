"""Roles and channel overrides."""

import re

from playwright.sync_api import expect

from tests.webui.screen import button

ANYONES = ("Add reaction", "Reply in thread", "Copy link", "Block author", "More actions")
CANNOT_SEND = "You can't send messages in this channel."


def override(screen, target, setting):
    return screen.dialog.get_by_role("group", name=target).get_by_role("combobox", name=setting)


def test_18_1_roles_are_listed_in_creation_order(ana, lab, anas):
    anas.click("Roles")
    anas.checkbox("Ban members").check()
    for name in ("Moderator", "Builder"):
        anas.submit("Create role", {"Role name": name})
        expect(anas.dialog.get_by_role("listitem").last).to_contain_text(name)
    anas.submit("Create role", {"Role name": "builder"})
    expect(anas.alert).to_be_visible()
    expect(anas.dialog.get_by_label("Role name")).to_have_value("builder")
    assert [role.permissions for role in ana.get(lab / "roles")] == [["banMembers"], []]


def test_18_2_a_members_roles_show_live_and_apply_at_once(ana, ben, lab, anas, bens):
    ana.new_role(lab, "Builder", "manageChannels")
    anas.act(anas.member(ben), "Edit roles")
    anas.checkbox("Builder").check()
    expect(bens.member(ben)).to_contain_text("Builder")
    expect(bens.button("Create channel")).to_be_visible()
    anas.checkbox("Builder").uncheck()
    expect(bens.member(ben)).not_to_contain_text("Builder")
    expect(bens.button("Create channel")).to_have_count(0)


def test_18_3_manage_channels_creates_and_manages_private_ones(ana, ben, lab, bens):
    ana.new_role(lab, "Builder", "manageChannels", holders=[ben])
    bens.click("Create channel")
    bens.checkbox("Private").check()
    bens.submit("Create", {"Channel name": "workshop"})
    bens.click("Channel members")
    expect(bens.dialog.get_by_role("listitem")).to_contain_text([ana.name, ben.name])


def test_18_4_delete_messages_deletes_but_never_edits(ana, ben, lab, anas, bens):
    ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])
    ana.send(lab.general, "oops")
    bens.expect_actions(bens.message("oops"), *ANYONES, "Delete")
    bens.delete("oops")
    anas.expect_messages([])


def test_18_5_moderators_remove_and_ban_anyone_but_the_owner(ana, ben, cyd, lab, bens):
    cyd.join(lab)
    ana.new_role(lab, "Moderator", "removeMembers", "banMembers", holders=[ben])
    bens.expect_actions(bens.member(cyd), "More actions", "Block", "Remove", "Ban")
    bens.expect_actions(bens.member(ana), "Write privately", "Block")
    bens.expect_actions(bens.member(ben))
    bens.act(bens.member(cyd), "Ban")
    bens.submit("Ban")
    bens.click("Bans")
    expect(bens.dialog.get_by_role("listitem")).to_contain_text(cyd.name)


def test_18_6_controls_without_their_permission_are_not_shown(ana, ben, cyd, lab, bens):
    cyd.join(lab)
    ana.send(ana.new_private_channel(lab, ben), "the plan")
    bens.click("planning")
    bens.expect_actions(bens.message("the plan"), *ANYONES)
    bens.expect_actions(bens.member(cyd), "Write privately", "Block")
    managing = re.compile("Create channel|Channel members|Channel permissions|Roles|Bans")
    expect(bens.page.get_by_role("button", name=managing).or_(bens.checkbox("Allow agents"))).to_have_count(0)


def test_18_7_a_roles_access_comes_and_goes_live(ana, ben, lab, anas, bens):
    ana.new_role(lab, "Herald", holders=[ben])
    ana.new_private_channel(lab)
    anas.click("planning")
    anas.click("Channel members")
    herald = anas.dialog.get_by_role("group", name="Roles with access").get_by_role("checkbox", name="Herald")
    herald.check()
    bens.click("planning")
    herald.uncheck()
    expect(bens.button("planning")).to_have_count(0)
    bens.expect_open("general")


def test_18_8_only_server_members_can_be_added(ana, cyd, lab, anas):
    ana.new_private_channel(lab)
    anas.click("planning")
    anas.click("Channel members")
    anas.submit("Add", {"Username": cyd.name})
    expect(anas.alert).to_have_text("Only members of this server can be added.")


def test_a_role_can_be_renamed_changed_and_deleted(ana, ben, lab, anas, bens):
    ana.new_role(lab, "Herald", holders=[ben])
    anas.click("Roles")
    anas.click("Change")
    anas.checkbox("Ban members").check()
    anas.submit("Save role", {"Role name": "Bouncer"})
    expect(bens.member(ben)).to_contain_text("Bouncer")
    bens.click("Bans")
    anas.click("Discard")
    anas.click("Delete role")
    expect(bens.dialog).to_have_count(0)
    expect(bens.member(ben)).to_have_text(ben.name)


def test_22_1_overrides_are_stored_and_listed(ana, ben, lab, anas, bens):
    ana.new_role(lab, "Builder", "manageChannels", holders=[ben])
    for screen in (anas, bens):
        screen.click("Channel permissions")
    settings = [("Everyone", "Send messages", "deny"), ("Everyone", "Delete messages", "allow")]
    settings += [("Builder", "Send messages", "allow")]
    for target, setting, value in settings:
        override(anas, target, setting).select_option(label=value.title())
    for target, setting, value in settings:
        expect(override(bens, target, setting)).to_have_value(value)


def test_22_3_without_send_the_boxes_are_disabled_and_say_why(ana, lab, bens):
    ana.send(ana.send(lab.general))
    bens.click("1 reply")
    ana.put(lab.general / "overrides" / "everyone", send="deny")
    for box, column in [(bens.composer, bens.main), (bens.reply_box, bens.thread)]:
        expect(box).to_be_disabled()
        expect(column.get_by_text(CANNOT_SEND)).to_be_visible()


def test_22_4_delete_follows_the_channels_override(ana, lab, bens):
    releases = ana.new_channel(lab)
    ana.put(releases / "overrides" / "everyone", delete="allow")
    ana.send(lab.general, "safe")
    ana.send(releases, "exposed")
    bens.expect_actions(bens.message("safe"), *ANYONES)
    bens.click("releases")
    bens.expect_actions(bens.message("exposed"), *ANYONES, "Delete")


def test_22_6_the_composer_and_delete_follow_roles_live(ana, ben, lab, bens):
    herald = ana.new_role(lab, "Herald")
    ana.send(lab.general, "news")
    ana.put(lab.general / "overrides" / "everyone", send="deny")
    ana.put(lab.general / "overrides" / herald, send="allow", delete="allow")
    expect(bens.composer).to_be_disabled()
    bens.message("news").hover()
    ana.put(lab / "members" / ben / "roles" / herald)
    expect(bens.composer).to_be_enabled()
    expect(button(bens.message("news"), "Delete")).to_be_visible()
