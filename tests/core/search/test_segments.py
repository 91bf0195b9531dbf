import random

from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st

from hearth.core.messages import purging
from hearth.core.search import segments, words
from hearth.core.search.query import parse
from hearth.core.search.terms import has_word, terms_of
from hearth.core.servers import servers
from hearth.models.requests import WordSearch
from hearth.models.text import loose
from testbed import text
from testbed.seeding import Plan
from tests.harness.in_process import act, finish, given, on_postgres, read, value

texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=30) | st.text("ab _.图कि\u0301", max_size=40)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@for_all(texts, texts, texts)
def test_the_terms_of_a_word_begin_those_of_any_text_that_has_it(before, part, after):
    body = before + part + after
    stored = [term for word in body.split() for term in terms_of(loose(word))]
    for word in loose(part).split():
        if has_word(loose(body), word):
            assert all(any(each.startswith(term) for each in stored) for term in terms_of(word))


def test_the_stored_terms_keep_their_meaning():
    """If this changes, segments made by an earlier release stop matching: delete them in a migration."""
    assert b"|".join(terms_of(loose("Føo_bär 图书馆 " + "x" * 30))).decode() == "foo_b|_b|bar|图书|书馆|馆|" + "x" * 26


async def index(pool):
    await finish(pool, segments.Indexer().step)


async def all_pages(pool, user, q):
    ids, before = [], None
    for _ in range(3):
        page = await read(pool, user, words.search, given(WordSearch, q=q, before=before))
        ids += [found.message.id for found in page.results]
        if not page.has_more:
            return ids, False
        before = ids[-1]
    return ids, True


@on_postgres
async def test_search_through_the_index_equals_reading_everything(seeded):
    plan, rng = Plan(), random.Random(1)
    users = plan.add_users(8, agent_every=4)
    viewer, blocked = users[2], users[3]
    plan.blocks.append((viewer, blocked))
    large, *_ = [plan.add_room(users, channels=3, messages=size) for size in (9000, 700, 20)]
    unseen = plan.add_room(plan.add_users(2), messages=500)
    seen = f"""
        select array_agg((m.id, body, author_id, name) order by m.id desc)
        from messages m join channels c on c.id = channel_id
        where m.server_id <> {unseen.id} and not (private or agent_traffic or author_id = {blocked.id})
    """

    async def check(pool):
        everything = [(id, loose(body), *rest) for id, body, *rest in await value(pool, seen)]
        for n in range(24):
            there = rng.choice(everything)[1].split()
            typed = rng.choice([text.words(rng, rng.randint(1, 3), range(300)), rng.choices(there, k=2), ["new"], []])
            q = " ".join(word[: rng.randint(1, 12)].upper() for word in typed)
            wanted = parse(WordSearch(q=q), "").words if q else []
            author = rng.choice(users) if n % 4 == 0 or not q else None
            channel = rng.choice(["topic-1", "topic-2", "", ""])
            q += f" from:{author.name}" if author else ""
            q += f" in:{channel}" if channel else ""
            expected = [
                id
                for id, body, author_id, name in everything
                if (not author or author_id == author.id) and channel in ("", name)
                if all(has_word(body, word) for word in wanted)
            ]
            assert await all_pages(pool, viewer, q) == (expected[:150], len(expected) > 150), q

    async def change(pool, turn):
        some = "id = any(array(select id from messages order by md5(id || $1) limit 150))"
        await value(pool, f"update messages set body = 'new ' || repeat(reverse(body), 8) where {some}", f"edit {turn}")
        await value(pool, f"delete from messages where {some}", f"delete {turn}")
        await value(
            pool,
            f"""insert into messages (id, server_id, channel_id, author_id, agent_traffic, body)
                select take_ids(), server_id, channel_id, author_id, agent_traffic, body from messages where {some}""",
            f"send {turn}",
        )

    async with seeded(plan) as pool:
        await value(pool, "update channels set private = true where id = $1", large.general + 1)
        await check(pool)
        for turn in range(2):
            await index(pool)
            assert await value(pool, "select count(*) from word_changes") == 0
            assert await value(pool, "select sum(length(ids)) / 8 = (select count(*) from messages) from word_segments")
            await check(pool)
            await change(pool, turn)
            await check(pool)


@on_postgres
async def test_the_index_forgets_words_that_are_edited_away_deleted_or_purged(seeded):
    plan = Plan()
    users = plan.add_users(3)
    rooms = [plan.add_room(users, messages=100) for _ in range(3)]
    holding = f"select count(*) from word_blocks where '{text.RARE_WORD} '::bytea = any(terms)"
    planted = f"home_id = $1 and body like '%{text.RARE_WORD}%'"
    async with seeded(plan) as pool:
        await index(pool)
        assert await value(pool, holding) == 3
        await value(pool, f"update messages set body = 'oops' where {planted}", rooms[0].id)
        await value(pool, f"delete from messages where {planted}", rooms[1].id)
        await act(pool, users[0], servers.delete, rooms[2].id)
        await finish(pool, purging.purge_some)
        await index(pool)
        assert await value(pool, holding) == await value(pool, "select count(*) from word_changes") == 0
        assert await value(pool, "select count(*) from word_segments") == 2


@on_postgres
async def test_a_trickle_of_messages_leaves_few_segments(seeded):
    plan = Plan()
    room = plan.add_room(plan.add_users(2))
    send = f"""insert into messages (id, server_id, channel_id, author_id, agent_traffic, body)
               values (take_ids(), {room.id}, {room.general}, 1, false, 'drip')"""
    async with seeded(plan) as pool:
        for _ in range(60):
            await value(pool, send)
            await index(pool)
        assert await value(pool, "select count(*) from word_segments") <= 5
        assert len((await all_pages(pool, plan.users[0], "drip"))[0]) == 60
