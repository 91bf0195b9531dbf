"""Text is drawn as it was typed."""

from datetime import datetime, timedelta

from playwright.sync_api import expect

LEFT_EDGE = """(body, text) => {
  const nodes = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  while (!nodes.nextNode().data.includes(text));
  const range = new Range(), start = nodes.currentNode.data.indexOf(text);
  range.setStart(nodes.currentNode, start);
  range.setEnd(nodes.currentNode, start + text.length);
  return range.getBoundingClientRect().left - body.getBoundingClientRect().left;
}"""


def test_a_link_ends_where_its_address_does(ana, lab, bens):
    a, b, ids, user = (f"https://example.org/{path}" for path in ("a", "b", "?ids=[1,2]", "users/{id}"))
    ana.send(lab.general, f"快看{a}\uff01很好 `{a}` **{a}** “{a}” {ids} {user}. [one]({a}),[two]({b})")
    expect(bens.log.get_by_role("link")).to_have_text([a, a, a, a, ids, user, a, b])


def test_each_line_has_its_own_direction_indentation_and_characters(ana, lab, bens):
    lines = ["    if x:", "שגיאה בקוד:", "log(a -> b);", "@nobody مرحبا بك"]
    ana.send(lab.general, "\n".join(lines))
    body = bens.log.locator(".body")

    def left(text):
        return body.evaluate(LEFT_EDGE, text)

    assert left("log") == 0 < left("if") < left("שגיאה")
    assert left("مرحبا") < left("@nobody")
    expect(body).to_have_css("font-variant-ligatures", "no-contextual")


def test_the_date_shows_after_midnight(town, ana, lab):
    ana.send(lab.general)
    screen = town.open(ana, path=None)
    screen.page.clock.install()
    screen.page.goto("/")
    time = screen.message("hello").locator("time")
    expect(time).not_to_contain_text(",")
    screen.page.clock.set_system_time(datetime.now().astimezone() + timedelta(days=1))
    screen.page.clock.fast_forward(10_000)
    expect(time).to_contain_text(",")
