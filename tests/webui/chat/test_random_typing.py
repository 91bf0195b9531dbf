"""A person types, sends, edits, switches and reloads at random, while their link and their access come and go."""

import random
from dataclasses import dataclass, field

from playwright.sync_api import Locator, expect

from testbed.things import Thing
from tests.webui.screen import url_of

SEED = 21
STEPS = 60
TOPIC = "topic"


@dataclass(eq=False)
class Place:
    """A channel or a thread in it, with what should become of the text that is typed there."""

    channel: Thing
    target: Thing
    log: Locator
    box: Locator
    sent: list[str] = field(default_factory=list)
    draft: str = ""

    @property
    def is_thread(self):
        return self.target is not self.channel


class Evening:
    """Acts at random in one browser."""

    def __init__(self, town, proxy, ana, ben, lab, seed):
        self.proxy, self.ana, self.ben = proxy, ana, ben
        self.random = random.Random(seed)
        self.private = ana.new_private_channel(lab, ben)
        self.screen = screen = town.open(ben, url_of(self.private), through=proxy)
        self.places = []
        for channel in (lab.general, self.private):
            self.places += [
                Place(channel, channel, screen.log, screen.composer, sent=[TOPIC]),
                Place(channel, ana.send(channel, TOPIC), screen.replies, screen.reply_box),
            ]
        self.general, _, self.here, _ = self.places
        self.linked, self.admitted, self.words = True, True, 0
        screen.expect_open(self.private.name)
        # He sends faster than the limit allows, which tests of their own cover.
        ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])

    def step(self):
        weights = {self.type: 2, self.send: 6, self.edit: 2, self.switch: 5, self.reload: 1, self.flip_link: 2}
        weights[self.flip_access] = 2
        self.random.choices(list(weights), list(weights.values()))[0]()

    def word(self):
        self.words += 1
        return f"[word {self.words}]"

    def type(self):
        word = self.word()
        self.here.box.press("Control+End")
        self.screen.page.keyboard.insert_text(word)
        self.here.draft += word
        expect(self.here.box).to_have_value(self.here.draft)

    def send(self):
        self.type()
        self.screen.page.keyboard.press("Enter")
        self.here.sent.append(self.here.draft)
        self.here.draft = ""

    def edit(self):
        if not self.linked:
            return
        self.settle()
        here = self.here
        delivered = [body for body in self.ana.bodies(here.target) if body != TOPIC]
        if not delivered:
            return
        old = self.random.choice(delivered)
        new = old + self.word()
        editor = here.log.get_by_role("textbox", name="Edit message")
        self.screen.act(self.screen.message(old, here.log), "Edit")
        editor.fill(new)
        self.switch()
        self.open(here)
        editor.press("Enter")
        expect(editor).to_have_count(0)
        here.sent[here.sent.index(old)] = new

    def switch(self):
        reachable = [place for place in self.places if self.admitted or place.channel is not self.private]
        self.open(self.random.choice([place for place in reachable if place is not self.here]))

    def open(self, place):
        self.screen.click(place.channel.name)
        expect(self.screen.composer).to_have_attribute("placeholder", f"Write to #{place.channel.name}")
        if place.is_thread:
            topic = self.screen.message(TOPIC)
            if not self.linked and not topic.count():
                self.settle()
            self.screen.act(topic, "Reply in thread")
        self.here = place
        expect(place.box).to_have_value(place.draft)

    def reload(self):
        self.proxy.restore()
        self.linked = True
        self.screen.page.reload()
        self.screen.expect_open(self.here.channel.name)

    def flip_link(self):
        self.linked = not self.linked
        self.proxy.restore() if self.linked else self.proxy.cut()

    def flip_access(self):
        """If the link is down, the page finds out with its outbox still full."""
        displaced = self.here.channel is self.private
        if displaced:
            self.send()
            self.type()
        self.admitted = not self.admitted
        if self.admitted:
            self.ana.post(self.private / "members", username=self.ben.name)
        else:
            self.ana.delete(self.private / "members" / self.ben)
        self.settle()
        expect(self.screen.button(self.private.name)).to_have_count(int(self.admitted))
        if displaced:
            self.screen.expect_open("general")
            self.screen.page.keyboard.type("stray\n")
            kept = self.screen.page.get_by_role("textbox", name="Unsent text")
            expect(kept.filter(has_text=self.here.draft)).to_have_count(1)
            self.here = self.general

    def settle(self):
        self.proxy.restore()
        self.linked = True
        self.screen.page.evaluate("dispatchEvent(new Event('online'))")
        expect(self.screen.status).to_have_count(0)
        expect(self.here.log.and_(self.screen.page.locator("[aria-busy=true]"))).to_have_count(0)
        expect(self.screen.page.locator("article.outgoing")).to_have_count(0)

    def check(self):
        if not self.admitted:
            self.flip_access()
        for place in self.places:
            self.open(place)
            self.settle()
            delivered = self.ana.bodies(place.target)
            assert set(delivered) - {TOPIC}, "This seed leaves a place unused."
            assert delivered == [body for body in place.sent if body in delivered]
            failed = [body for body in place.sent if body not in delivered]
            assert place.channel is self.private or not failed
            self.screen.expect_messages(delivered, place.log)
            expect(place.log.locator(".outgoing .body")).to_have_text(failed)


def test_every_message_ends_where_it_began_once_and_in_order_or_on_screen(town, proxy, ana, ben, lab):
    evening = Evening(town, proxy, ana, ben, lab, SEED)
    for _ in range(STEPS):
        evening.step()
    evening.check()
