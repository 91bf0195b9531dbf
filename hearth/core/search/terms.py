"""Where a typed word may match, and the terms that the index holds for those places. All text here is `loose`.

A match starts at the start of a word, or at any character that is in no word: punctuation, an emoji, or a character
of a script without spaces. A term is the first few characters from such a start. So wherever a typed word matches,
each of its terms is the beginning of one of the text's.
"""

import regex

# These patterns are part of the stored format. A migration that changes them, or `loose`, empties `word_segments`.
# Line-break class SA is Thai and its neighbours. Korean has spaces, but not inside compounds.
_UNSPACED = r"\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}\p{Hangul}\p{Yi}\p{Tibetan}\p{Line_Break=SA}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"  # Marks count, for the vowels of Indic scripts.
_MAX_LETTERS = 24

_WORD = regex.compile(f"(?V1){_LETTER}+")
_TERMS = regex.compile(rf"(?V1)(?=({_LETTER}{{1,{_MAX_LETTERS}}}\S{{0,2}}|\S\S?))(?:{_LETTER}+|\S)")

END = b" "
"""Ends each stored term, which therefore sorts after every beginning of it."""


def terms_of(text: str) -> list[bytes]:
    if len(text) <= _MAX_LETTERS and text.isascii() and text.isalnum():  # This spares most words the pattern.
        return [text.encode()]
    return [term.encode() for term in dict.fromkeys(_TERMS.findall(text))]


def author_term(account_id: int) -> bytes:
    """No text has this term, and it is the beginning of no other."""
    return b" %d." % account_id


def has_word(text: str, word: str) -> bool:
    at = text.find(word)
    if at > 0 and _WORD.match(word):
        while at > 0 and (around := _WORD.match(text, at - 1)):
            at = text.find(word, around.end())
    return at >= 0
