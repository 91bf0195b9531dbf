"""A person types, sends, edits, switches and reloads at random, while their link and their access come and go."""

import random
import re

from playwright.sync_api import expect

from tests.webui.screen import url_of

SEED = 2
STEPS = 45


class Evening:
    """Acts at random in one browser, and keeps what should become of each piece of text."""

    def __init__(self, town, proxy, ana, ben, lab, seed):
        self.proxy, self.ana, self.ben = proxy, ana, ben
        self.random = random.Random(seed)
        self.channels = {"general": lab.general, "planning": ana.new_private_channel(lab, ben)}
        self.sent = {name: [] for name in self.channels}
        self.drafts = dict.fromkeys(self.channels, "")
        self.here, self.linked, self.admitted, self.words = "planning", True, True, 0
        self.screen = town.open(ben, url_of(self.channels["planning"]), through=proxy)
        self.screen.expect_open("planning")
        # He sends faster than the limit allows, which tests of their own cover.
        ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])

    def step(self):
        weights = {self.type: 2, self.send: 6, self.edit: 2, self.switch: 3, self.reload: 1, self.flip_link: 2}
        weights[self.flip_access] = 2
        self.random.choices(list(weights), list(weights.values()))[0]()

    def word(self):
        self.words += 1
        return f"[{self.here} {self.words}]"

    def type(self):
        word = self.word()
        self.screen.composer.press("End")
        self.screen.page.keyboard.insert_text(word)
        self.drafts[self.here] += word
        expect(self.screen.composer).to_have_value(self.drafts[self.here])

    def send(self):
        self.type()
        self.screen.page.keyboard.press("Enter")
        self.sent[self.here].append(self.drafts[self.here])
        self.drafts[self.here] = ""

    def edit(self):
        delivered = self.ana.bodies(self.channels[self.here])
        if not (self.linked and delivered):
            return
        old, here = self.random.choice(delivered), self.here
        new = old + self.word()
        editor = self.screen.page.get_by_role("textbox", name="Edit message")
        self.settle()
        self.screen.act(self.screen.message(old), "Edit")
        editor.fill(new)
        self.switch()
        self.open(here)
        editor.press("Enter")
        expect(editor).to_have_count(0)
        self.sent[here][self.sent[here].index(old)] = new

    def switch(self):
        self.open("planning" if self.here == "general" and self.admitted else "general")

    def open(self, name):
        self.screen.click(name)
        expect(self.screen.composer).to_have_attribute("placeholder", f"Write to #{name}")
        self.here = name

    def reload(self):
        self.proxy.restore()
        self.linked = True
        self.screen.page.reload()
        self.screen.expect_open(self.here)

    def flip_link(self):
        self.linked = not self.linked
        self.proxy.restore() if self.linked else self.proxy.cut()

    def flip_access(self):
        """If the link is down, the page finds out with its outbox still full."""
        planning, displaced = self.channels["planning"], self.here == "planning"
        if displaced:
            self.send()
            self.type()
        self.admitted = not self.admitted
        if self.admitted:
            self.ana.post(planning / "members", username=self.ben.name)
        else:
            self.ana.delete(planning / "members" / self.ben)
        self.settle()
        expect(self.screen.button("planning")).to_have_count(int(self.admitted))
        if displaced:
            self.screen.expect_open("general")
            self.screen.page.keyboard.type("stray\n")
            kept = self.screen.page.get_by_role("textbox", name="Unsent text")
            expect(kept).to_have_value(re.compile(re.escape(self.drafts["planning"])))
            self.here = "general"

    def settle(self):
        self.proxy.restore()
        self.linked = True
        self.screen.page.evaluate("dispatchEvent(new Event('online'))")
        expect(self.screen.status).to_have_count(0)
        expect(self.screen.log.locator("article.outgoing")).to_have_count(0)

    def check(self):
        if not self.admitted:
            self.flip_access()
        for name, channel in self.channels.items():
            self.open(name)
            self.screen.expect_open(name)
            self.settle()
            delivered = self.ana.bodies(channel)
            assert delivered == [body for body in self.sent[name] if body in delivered]
            failed = [body for body in self.sent[name] if body not in delivered]
            self.screen.expect_messages(delivered)
            expect(self.screen.log.locator(".outgoing .body")).to_have_text(failed)
            expect(self.screen.composer).to_have_value(self.drafts[name])
        assert self.ana.bodies(self.channels["general"]) == self.sent["general"]


def test_every_message_ends_where_it_began_once_and_in_order_or_on_screen(town, proxy, ana, ben, lab):
    evening = Evening(town, proxy, ana, ben, lab, SEED)
    for _ in range(STEPS):
        evening.step()
    evening.check()
