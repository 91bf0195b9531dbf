"""A control acts only on what was visible when the person aimed."""

import pytest
from playwright.sync_api import expect

from tests.webui.screen import NARROW, button


def middle_of(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(page, count=1):
    """Clicks where the pointer rests. A count of 2 is the second half of a double click."""
    page.mouse.down(click_count=count)
    page.mouse.up(click_count=count)


@pytest.fixture
def banned(town, ana, ben, cyd, lab, anas):
    """The rows of Ana's open Bans dialog: Ben, Cyd and Dee."""
    dee = town.person("dee")
    for person in (ben, cyd, dee):
        person.join(lab)
        ana.put(lab / "bans" / person)
    anas.click("Bans")
    expect(anas.dialog.get_by_role("listitem")).to_have_count(3)
    return anas.dialog.get_by_role("listitem")


def test_a_double_click_neither_closes_a_dialog_nor_passes_a_confirmation(ana, lab, anas):
    ana.new_role(lab, "Herald")
    anas.button("Roles").dblclick()
    anas.button("Discard").dblclick()
    anas.click("Keep")
    assert len(ana.get(lab / "roles")) == 1
    anas.page.mouse.click(5, 5)
    expect(anas.dialog).to_have_count(0)


def test_a_double_click_does_not_reach_the_next_row(ana, lab, anas, banned):
    button(banned.first, "Unban").click()
    expect(banned).to_have_count(2)
    button(banned.first, "Unban").hover()
    press(anas.page, count=2)
    anas.click("Close")
    assert len(ana.get(lab / "bans")) == 2


def test_a_button_that_slid_under_a_resting_pointer_is_not_pressed(ana, ben, lab, anas, banned):
    anas.page.clock.set_fixed_time(0)
    x, y = middle_of(button(banned.first, "Unban"))
    anas.page.mouse.move(x, y + 12)
    ana.delete(lab / "bans" / ben)
    expect(banned).to_have_count(2)
    press(anas.page)
    assert len(ana.get(lab / "bans")) == 2
    anas.page.clock.set_fixed_time(1)
    press(anas.page)
    expect(banned).to_have_count(1)


def test_a_first_tap_only_shows_a_rows_buttons(town, ana, lab):
    ana.fill(lab.general, ["first", "second"])
    phone = town.open(ana, viewport=NARROW, has_touch=True, is_mobile=True)
    touch = phone.page.context.new_cdp_session(phone.page)

    def tap_where_it_will_be(row, other, name):
        """The finger stays down until the button has appeared under it."""
        row.focus()
        x, y = middle_of(button(row, name))
        other.focus()
        expect(button(row, name)).to_have_count(0)
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
        row.focus()
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(button(row, name)).to_be_focused()
        expect(phone.dialog).to_have_count(0)

    tap_where_it_will_be(phone.message("first"), phone.message("second"), "Delete")
    phone.button("Show people").tap()
    members = phone.members.get_by_role("listitem")
    tap_where_it_will_be(members.last, members.first, "Ban")
    phone.button("Block").tap()
    expect(phone.dialog).to_have_accessible_name("Block account")
