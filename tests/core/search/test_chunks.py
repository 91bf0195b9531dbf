import random

from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st

from hearth.core.search import literal
from hearth.core.search.chunks import Indexer
from hearth.core.search.signatures import bits_of
from hearth.core.writes.jobs import Action, Target
from hearth.models.requests import Edit, Search
from hearth.models.text import folded
from testbed.seeding import Plan
from tests.harness.in_process import finish, given, on_postgres, read, value, write

texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=30) | st.text("ab ", max_size=30)


@settings(derandomize=True, database=None, deadline=None)
@for_all(texts, texts, texts)
def test_a_text_has_all_the_bits_of_any_part_of_it(before, part, after):
    assert set(bits_of(part)) <= set(bits_of(before + part + after))


def test_the_stored_signatures_keep_their_meaning():
    """If this changes, chunks made by an earlier release stop matching: clear their signatures in a migration."""
    assert bits_of("Hi").tolist() == [30831, 6403, 7888]
    assert bits_of("hello there").tolist()[-5:] == [18999, 21642, 12523, 17481, 11653]


def test_a_phrase_has_bits_that_its_pairs_of_words_lack():
    assert set(bits_of("the to and the")) - set(bits_of("the to\nto and\nand the\ne to a\no and t"))


@on_postgres
async def test_search_through_the_index_equals_reading_everything(seeded):
    plan = Plan()
    users = plan.add_users(5)
    for size in (9000, 700, 20):
        plan.add_room(users, channels=3, messages=size)
    unseen = plan.add_room(plan.add_users(2), messages=500)
    rng = random.Random(1)
    async with seeded(plan) as pool:
        await finish(pool, Indexer().step)
        assert await value(pool, "select count(*) from search_chunks") > literal.FIRST_LOOK
        oldest, author_id = await value(pool, "select (id, author_id) from messages order by id limit 1")
        await write(
            pool,
            plan.users[author_id - 1],
            Action.EDIT,
            Target("message", oldest),
            given(Edit, body="Straße qqxx 明天"),
        )

        sql = "select array_agg((id, body) order by id desc) from messages where server_id <> $1"
        everything = await value(pool, sql, unseen.id)
        cuts = [(body, rng.randrange(len(body))) for _, body in rng.sample(everything, 60)]
        parts = [body[start : start + rng.randrange(2, 20)].strip().swapcase() for body, start in cuts]
        # As after an upgrade, some chunks have yet to be signed.
        await value(pool, "update search_chunks set signature = null where last_id % 3 = 0 and first_id > $1", oldest)
        for q in ["STRASSE", "qqxx", "明天", "nowhere at all", *(part for part in parts if len(part) > 1)]:
            found = await read(pool, users[0], literal.search, given(Search, q=q))
            expected = [id for id, body in everything if q.casefold() in body.casefold()][:50]
            assert [each.message.id for each in found] == expected, q


def test_postgres_is_told_of_every_character_that_folds_to_some_ascii():
    others = map(chr, [*range(0x80, 0xD800), *range(0xE000, 0x110000)])
    assert {each for each in others if min(folded(each)).isascii()} == set(literal.FOLDING_TO_ASCII)
