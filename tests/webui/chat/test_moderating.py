"""Reports, timeouts, bans and the audit log."""

import re

from playwright.sync_api import expect

from tests.webui.screen import button


def test_reports_queue_live_by_message_and_are_dismissed_or_acted_on(ana, ben, cyd, lab, anas, bens):
    cyd.join(lab)
    scam, _ = cyd.fill(lab.general, ["free money", "good morning"])
    expect(bens.button("Reports")).to_have_count(0)
    for text, reason in [("free money", "a scam"), ("good morning", "too cheerful")]:
        bens.act_from_menu(bens.message(text), "Report")
        bens.submit("Report", {"Reason": reason})
        expect(bens.message(text)).to_be_focused()
    ana.post(scam / "reports", reason="phishing")
    anas.click("Reports")
    queue = anas.panel("Reports").get_by_role("listitem")
    expect(queue).to_have_text([re.compile("free money.*phishing.*a scam"), re.compile("good morning")])
    anas.expect_unread("Reports", 2)

    button(queue.last, "Dismiss").click()
    expect(queue).to_have_count(1)
    expect(anas.panel("Reports")).to_be_focused()
    button(queue, "Delete").click()
    anas.submit("Delete", {"Reason": "rule 3"})
    anas.expect_unread("Reports", 0)
    bens.expect_messages(["good morning"])
    assert ana.get(lab / "audit").entries[0].reason == "rule 3"


def test_a_timeout_is_explained_keeps_the_draft_and_is_lifted(ana, ben, lab, anas, bens):
    ana.react(ben.send(lab.general, "mine"))
    bens.composer.fill("half a thought")
    anas.act_from_menu(anas.member(ben), "Time out")
    anas.submit("Time out", {"Reason": "cool off"})
    expect(bens.composer).to_have_accessible_description(re.compile(r"timed out until .*\d:\d\d.*cool off"))
    expect(bens.composer).to_be_disabled()
    expect(bens.button("👍 1")).to_be_disabled()
    bens.expect_actions(bens.message("mine"), "Reply in thread", "Copy link", "Delete")
    expect(anas.member(ben).get_by_role("img", name="Timed out until")).to_be_visible()

    anas.choose("More options", "Timeouts")
    anas.click("Lift")
    expect(bens.composer).to_be_enabled()
    expect(bens.composer).to_have_value("half a thought")


def test_someone_who_left_is_banned_from_their_message_and_takes_their_last_hour_along(ana, ben, lab, anas):
    ana.send(lab.general, "welcome")
    ben.fill(lab.general, ["scam one", "scam two"])
    ben.post(lab / "leave")
    anas.choose("More options", "Audit log")
    anas.act_from_menu(anas.message("scam one"), "Ban author")
    anas.dialog.get_by_role("combobox").select_option(label="Delete the last hour")
    anas.submit("Ban", {"Reason": "spam"})
    expect(anas.dialog).to_have_count(0)
    anas.expect_messages(["welcome"])
    expect(anas.panel("Audit log").get_by_role("listitem")).to_contain_text(
        [f"{ana.name} deleted 1 hour of messages by {ben.name}.", f"{ana.name} banned {ben.name}. Reason: spam"]
    )
    anas.click("Bans")
    expect(anas.dialog.get_by_role("listitem")).to_contain_text("spam")


def test_the_audit_log_puts_each_change_into_words(ana, ben, cyd, lab, anas):
    cyd.join(lab)
    role = ana.new_role(lab, "Crew", "banMembers", holders=[ben])
    ana.patch(lab / "roles" / role, name="Staff", permissions=[])
    planning = ana.new_private_channel(lab, ben)
    ana.put(planning / "roles" / role)
    ana.delete(planning / "members" / ben)
    ana.put(planning / "overrides" / "everyone", send="deny")
    ana.patch(planning, name="plans", topic="Q3")
    ana.delete(planning)
    ana.delete(lab / "members" / ben / "roles" / role)
    ana.delete(lab / "roles" / role)
    ana.put(lab / "members" / ben / "timeout", seconds=600)
    ana.delete(lab / "members" / ben / "timeout")
    ana.post(lab / "invite")
    ana.patch(lab, name="Den", allowAgents=True)
    anas.act(anas.member(cyd), "Remove")
    anas.submit("Remove", {"Reason": "R&D #1"})
    anas.choose("More options", "Audit log")
    deeds = [
        "created the role “Crew”, with Ban members",
        f"gave the role “Crew” to {ben.name}",
        "changed the role “Crew” to have no permissions and renamed the role “Crew” to “Staff”",
        "created the private channel #planning",
        f"opened #planning to {ben.name}",
        "opened #planning to the role “Staff”",
        f"closed #planning to {ben.name}",
        "set the permissions of everyone in #planning: sending is denied, and deleting is left at the default",
        "set the topic of #planning to “Q3” and renamed #planning to #plans",
        "deleted the channel #plans",
        f"took the role “Staff” from {ben.name}",
        "deleted the role “Staff”",
        f"timed out {ben.name} for 10 minutes",
        f"lifted the timeout of {ben.name}",
        "replaced the invite code",
        "renamed the server to “Den” and allowed agents",
        f"removed {cyd.name}. Reason: R&D #1",
    ]
    isolated = [deed.replace("“", "“\u2068").replace("”", "\u2069”") for deed in reversed(deeds)]
    expect(anas.panel("Audit log").get_by_role("listitem")).to_contain_text(isolated)
