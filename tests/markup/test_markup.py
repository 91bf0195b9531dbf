import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearth.markup import discord, slack
from hearth.markup.parts import Names

NAMES = Names(
    user={"U1": "ana", "1": "ana"}.get, role={"S2": "ops", "2": "ops"}.get, channel={"C3": "dev", "3": "dev"}.get
)


@pytest.mark.parametrize(
    ("markup", "plain"),
    [
        ("<@U1> <@U9> <@U9|ben> <#C3> <#C9|old> <!subteam^S2> <!subteam^S9|@web>", "@ana @U9 @ben #dev #old @ops @web"),
        ("<!here> <!channel|channel>", "@here @channel"),
        ("<https://a.test/?x=1&amp;y=2|the log>", "the log (https://a.test/?x=1&y=2)"),
        ("<https://a.test> <http://a.test|a.test> <mailto:a@b.test|a@b.test>", "https://a.test http://a.test a@b.test"),
        ("&lt;@U1&gt; &amp;lt; &copy; <ok> a < b > c <!-- x -->", "<@U1> &lt; &copy; <ok> a < b > c <!-- x -->"),
        ("<!date^0^{date}|long ago> <!date^60^{date}>", "long ago 1970-01-01 00:01 UTC"),
        ("*bold*\r\n`code`", "*bold*\n`code`"),
    ],
)
def test_slack_markup(markup, plain):
    assert slack.text(markup, NAMES) == plain


@pytest.mark.parametrize(
    ("markup", "plain"),
    [
        ("<@1> <@!1> <@9> <@&2> <#3> <a:wave:55> </deploy now:7>", "@ana @ana @9 @ops #dev :wave: /deploy now"),
        ("<t:60:F> <t:99999999999999999999>", "1970-01-01 00:01 UTC 99999999999999999999"),
        ("[[ci] log](<https://a.test/x_(y)>) <https://b.test>", "[ci] log (https://a.test/x_(y)) https://b.test"),
        ("`<@1>` ```\n<@1>\n``` <@1>", "`<@1>` ```\n<@1>\n``` @ana"),
        (r"snake\_case C:\dir a[0](1) <ok>", r"snake_case C:\dir a[0](1) <ok>"),
    ],
)
def test_discord_markup(markup, plain):
    assert discord.text(markup, NAMES) == plain


def test_slack_blocks_replace_the_text_and_attachments_follow():
    payload = {
        "text": "only for notifications",
        "blocks": [
            {"type": "header", "text": {"type": "plain_text", "text": "Deploy"}},
            {"type": "divider"},
            {"type": "section", "text": {"type": "mrkdwn", "text": "by <@U1>"}, "fields": [{"text": "3 hosts"}]},
            {"type": "actions", "elements": [{"type": "button", "text": {"text": "Log"}, "url": "https://a.test"}]},
            {"type": "context", "elements": [{"type": "image", "alt_text": "icon"}, {"type": "mrkdwn", "text": "ci"}]},
        ],
        "attachments": [
            {"title": "Disk", "title_link": "https://b.test", "fallback": "no", "fields": [{"title": "N", "value": 0}]},
            {"fallback": "all there is", "fields": None},
            {"blocks": [{"type": "section", "text": "inside"}]},
        ],
    }
    assert slack.message(payload, NAMES) == (
        "Deploy\nby @ana\n3 hosts\nLog (https://a.test)\nci\nDisk (https://b.test)\nN: 0\n\nall there is\n\ninside"
    )


def test_slack_rich_text_is_read_when_there_is_no_text():
    section = {"type": "rich_text_section", "elements": [{"text": "hi "}, {"type": "user", "user_id": "U1"}]}
    points = {"type": "rich_text_list", "style": "ordered", "elements": [section]}
    payload = {"blocks": [{"type": "rich_text", "elements": [section, points]}]}
    assert slack.message(payload, NAMES) == "hi @ana\n1. hi @ana"
    assert slack.message(payload | {"text": "*hi*"}) == "*hi*"


def test_discord_embeds_and_components_follow_the_content():
    embed = {
        "author": {"name": "CI"},
        "title": "Build 7",
        "url": "https://a.test",
        "description": "\n\npassed\n\n",
        "fields": [{"name": "Tests", "value": 12}, {"name": "Log", "value": "a\nb"}],
        "image": {"url": "attachment://chart.png"},
        "footer": {"text": "main"},
    }
    payload = {"content": "Done", "embeds": [embed, None], "components": [{"components": [{"content": "more"}]}]}
    assert discord.message(payload) == "Done\nCI\nBuild 7 (https://a.test)\npassed\nTests: 12\nLog:\na\nb\nmain\n\nmore"


@pytest.mark.parametrize("key", ["blocks", "attachments", "components"])
def test_nesting_is_followed_only_so_far(key):
    payload = {"text": "deep", "content": "deep"}
    for _ in range(5000):
        payload = {key: [payload]}
    assert slack.message(payload) == discord.message(payload) == ""


KEYS = "type text blocks attachments elements fields rows title url content embeds components poll answers accessory"
TYPES = "context table button image rich_text rich_text_list rich_text_quote link date user plain_text"
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(TYPES.split()) | st.text("<>@#!|^[]()`t:1", max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(ANY_JSON)
def test_values_of_any_type_give_text(value):
    payload = dict.fromkeys(KEYS.split(), value)
    assert isinstance(slack.message(payload) + discord.message(payload), str)
