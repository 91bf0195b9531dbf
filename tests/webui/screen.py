"""The web app as a person finds their way in it: by roles and names."""

import re

from playwright.sync_api import expect

WIDE = {"width": 1280, "height": 800}
NARROW = {"width": 390, "height": 800}
NO_SERVER = "Create a server or join one with an invite code."

BG, PANEL, RAIL = "rgb(49, 51, 56)", "rgb(43, 45, 49)", "rgb(30, 31, 34)"
MUTED, ACCENT, DANGER, WHITE = "rgb(148, 155, 164)", "rgb(88, 101, 242)", "rgb(218, 55, 60)", "rgb(255, 255, 255)"


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def expect_danger(control):
    color, background = control.evaluate("e => [getComputedStyle(e).color, getComputedStyle(e).backgroundColor]")
    assert color == DANGER or (color, background) == (WHITE, DANGER)


def url_of(channel):
    return f"/servers/{channel.serverId}/channels/{channel.id}"


class Screen:
    def __init__(self, page):
        self.page = page
        self.main = page.get_by_role("main")
        self.alert = page.get_by_role("alert")
        self.status = page.get_by_role("status")
        self.dialog = page.get_by_role("dialog")
        self.servers = page.get_by_role("navigation", name="Servers")
        self.channels = page.get_by_role("navigation", name="Channels")
        self.conversations = page.get_by_role("navigation", name="Direct messages")
        self.log = page.get_by_role("log", name="Messages")
        self.replies = page.get_by_role("log", name="Replies")
        self.divider = page.get_by_role("separator", name="New")
        self.composer = page.get_by_role("textbox", name="Message", exact=True)
        self.reply_box = page.get_by_role("textbox", name="Reply")
        self.members = page.get_by_role("complementary", name="Members")
        self.thread = page.get_by_role("complementary", name="Thread")
        self.inbox = page.get_by_role("complementary", name="Inbox")
        self.results = page.get_by_role("complementary", name="Search results")

    def button(self, name):
        return button(self.page, name)

    def click(self, name):
        self.button(name).click()

    def panel(self, name):
        return self.page.get_by_role("complementary", name=name, exact=True)

    def checkbox(self, name):
        return self.page.get_by_role("checkbox", name=name, exact=True)

    def choose(self, menu, item):
        self.click(menu)
        self.page.get_by_role("menuitem", name=item).click()

    def submit(self, confirm, fields=None):
        """Fill in the open dialog, or else the sign-in form, and press its button."""
        form = self.dialog.or_(self.main.locator("form"))
        for label, text in (fields or {}).items():
            form.get_by_label(label, exact=True).fill(text)
        button(form, confirm).click()

    def say(self, text, box=None):
        box = box or self.composer
        box.fill(text)
        box.press("Enter")

    def search(self, text):
        self.say(text, self.page.get_by_role("searchbox", name="Search"))

    def message(self, text, scope=None):
        """Its article, once the server has confirmed it."""
        article = (scope or self.log).get_by_role("article", name=text, exact=True)
        return article.and_(self.page.locator(":not([aria-busy])"))

    def member(self, person):
        return self.members.get_by_role("listitem").filter(has_text=person.name)

    def act(self, row, name):
        """Press one of the buttons that a message or a member shows on hover."""
        row.hover()
        button(row, name).click()

    def act_from_menu(self, row, name):
        self.act(row, "More actions")
        self.page.get_by_role("menuitem", name=name, exact=True).click()

    def edit(self, old, new, scope=None):
        self.act(self.message(old, scope), "Edit")
        self.page.get_by_role("textbox", name="Edit message").fill(new)
        self.click("Save")

    def delete(self, text, scope=None, answer="Delete"):
        self.act(self.message(text, scope), "Delete")
        expect(self.dialog).to_have_accessible_name("Delete message")
        self.submit(answer)

    def react(self, text, emoji, scope=None):
        self.act(self.message(text, scope), "Add reaction")
        self.page.get_by_role("menuitem", name=emoji).click()

    def expect_actions(self, row, *names):
        row.hover()
        actions = row.locator(".message-actions, .member-actions").get_by_role("button")
        expect(actions).to_have_count(len(names))
        for name in names:
            expect(button(row, name)).to_be_visible()

    def expect_messages(self, texts, log=None):
        expect((log or self.log).locator("article .body > span:first-child, article .absent")).to_have_text(texts)

    def expect_members(self, *people):
        expect(self.members.get_by_role("listitem")).to_have_text([re.compile(person.name) for person in people])

    def expect_open(self, name):
        place = button(self.channels.or_(self.conversations), name)
        expect(place).to_have_attribute("aria-current", "true")
        expect(self.log).to_have_attribute("aria-busy", "false")

    def expect_unread(self, name, count):
        expect(self.button(name)).to_have_text(f"{name} {count}" if count else name)
        expect(self.button(name)).to_have_accessible_description(str(count or ""))

    def expect_divider_above(self, text):
        expect(self.divider.locator("xpath=following-sibling::*[1]")).to_have_accessible_name(text)

    def record_notifications(self):
        """Turn desktop notifications on. Headless Chromium shows none, so the page keeps their texts in `shown`."""
        self.page.evaluate("""() => {
          window.shown = [];
          window.Notification = class {
            static permission = "granted";
            static requestPermission = async () => "granted";
            constructor(title, { body }) { shown.push(body); }
          };
        }""")
        self.click("Account menu")
        self.page.get_by_role("menuitemcheckbox", name="Desktop notifications").click()

    def set_hidden(self, hidden):
        """Headless Chromium has no background tabs, so the page is told what one would see."""
        self.page.evaluate(
            """hidden => {
              Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
              const value = hidden ? "hidden" : "visible";
              Object.defineProperty(document, "visibilityState", {value, configurable: true});
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )
