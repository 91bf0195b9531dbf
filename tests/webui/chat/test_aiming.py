"""A control acts only on what was visible when the person aimed."""

import time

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


def double_tap(page, x, y, between):
    """The taps carry their own times, so they stay a double tap however long `between` takes."""
    touch, start = page.context.new_cdp_session(page), time.time()

    def tap(at):
        for kind, points in [("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])]:
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": start + at})

    tap(0)
    between()
    tap(0.15)


@pytest.fixture
def phone(town, ana, lab):
    screen = town.open(ana, viewport=NARROW, has_touch=True, is_mobile=True)
    expect(screen.composer).to_be_visible()
    return screen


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


def test_a_first_tap_only_shows_a_rows_buttons(ana, lab, phone):
    ana.fill(lab.general, ["first", "second"])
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


def test_a_double_tap_does_not_reach_the_next_row(town, ana, ben, cyd, lab, phone):
    cyd.join(lab)
    for person in (ben, cyd):
        ana.put(lab / "bans" / person)
    for name in ("Open navigation", "Bans"):
        phone.button(name).tap()
    rows = phone.dialog.get_by_role("listitem")
    expect(rows).to_have_count(2)
    # The dialog is pinned, as a long list's is. A centred one would move the next row away from the finger.
    phone.page.locator(".backdrop").evaluate("backdrop => backdrop.style.alignItems = 'start'")
    double_tap(phone.page, *middle_of(button(rows.first, "Unban")), lambda: expect(rows).to_have_count(1))
    expect(button(rows, "Unban")).to_be_visible()
    phone.button("Close").tap()
    expect(phone.dialog).to_have_count(0)
    assert len(ana.get(lab / "bans")) == 1


def test_a_double_tap_on_the_new_line_button_makes_two_lines_and_keeps_selected_text(phone):
    phone.composer.fill("one")
    phone.composer.select_text()
    x, y = middle_of(phone.button("Start a new line"))
    double_tap(phone.page, x, y, lambda: expect(phone.composer).to_have_value("one\n"))
    expect(phone.composer).to_have_value("one\n\n")


def test_a_held_enter_acts_once(ana, lab, anas):
    def hold_enter(until):
        anas.page.keyboard.down("Enter")
        expect(until).to_be_focused()
        anas.page.keyboard.down("Enter")
        anas.page.keyboard.up("Enter")

    ana.send(lab.general, "frist")
    anas.composer.fill("half a thought")
    anas.act(anas.message("frist"), "Edit")
    anas.page.get_by_role("textbox", name="Edit message").fill("first")
    hold_enter(until=anas.composer)
    expect(anas.composer).to_have_value("half a thought")

    anas.message("first").focus()
    button(anas.message("first"), "Delete").focus()
    hold_enter(until=anas.button("Cancel"))
    expect(anas.dialog).to_be_visible()
    assert ana.bodies(lab.general) == ["first"]
