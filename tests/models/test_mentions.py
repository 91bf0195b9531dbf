import pytest

from hearth.models.text import mentioned_names


@pytest.mark.parametrize(
    "body",
    [
        "@Ben, hello",
        "hi@ben",
        "thanks @ben.Shall we?",
        "\uff20ben さん",
        "请看@ben。",
        "https://example.org/a @ben",
        "快看https://example.org/a\uff01@ben",
        "[one](https://example.org/a),@ben",
        "@ben@social.example",
    ],
)
def test_a_mention(body):
    assert mentioned_names(body) == {"ben"}


@pytest.mark.parametrize(
    "body",
    [
        "desk@ben.example",
        "josé@ben-works.co.uk",
        "https://example.org/@ben/1",
        "HTTP://example.org/wiki/A_(b)/@ben",
        "see example.org/@ben",
        "https://user:word@ben/",
        "echo $@",
    ],
)
def test_no_mention(body):
    assert mentioned_names(body) == set()
