from hearth.resident import wording


def test_only_an_opening_mention_of_the_agent_is_removed():
    assert wording.without_opening_mention("@SAGE, /help", "sage") == "/help"
    for text in ("@sages /help", "@ana /help", "ask @sage /help"):
        assert wording.without_opening_mention(text, "sage") == text


def test_text_without_mention_signs_mentions_nobody():
    assert wording.without_mention_signs("ask @ana or @@ben") == "ask ana or ben"
