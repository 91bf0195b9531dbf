-- The daily allowance of text. `day` counts days since 1970, in UTC.
alter table allowances add column day integer not null default 0, add column day_bytes bigint not null default 0;

-- A repeated nonce is compared with its message, so nothing of a deleted message's text is left. An edited message
-- keeps a digest of its first text for as long as its nonce is kept.
alter table messages add column sent_digest bytea;
update messages m set sent_digest = n.fingerprint from nonces n where m.id = n.message_id and m.edited_at is not null;
alter table nonces drop column fingerprint;

-- A conversation ends with the second of its accounts. It is purged as a deleted channel is.
alter table purges rename column channel_id to feed_id;
with ended as (
    delete from participants p
    where not exists(select from accounts where id in (p.account_id, p.other_id) and not deleted)
    returning conversation_id
)
insert into purges select distinct conversation_id, array[conversation_id] from ended;

-- Every living account and server has a version, and nothing else has one. Access without one is never cached.
insert into versions select -id, id from accounts where not deleted on conflict do nothing;
delete from versions
where not exists(select from servers where id = lock)
    and not exists(select from accounts where id = -lock and not deleted);

-- Drop the counts of streams that nobody can be subscribed to any more. A server's two streams by view are its id
-- plus a multiple of 2^53.
delete from streams s
where not exists(select from subscriptions where stream = s.id and to_position is null)
    and not exists(select from accounts where id = s.id and not deleted)
    and not exists(select from servers where id = s.id % 9007199254740992)
    and not exists(select from channels where id = s.id);

-- Homes whose events a gateway can't write out as fast as they come. Batches pass over them until `until`.
create unlogged table backlogs (
    home_id bigint primary key,
    until timestamptz not null
);

-- Waits for a lock, but only briefly. Returns whether it got it.
create function lock_soon(lock bigint) returns boolean language plpgsql set lock_timeout = '100ms' as $$
begin
    perform pg_advisory_xact_lock(lock);
    return true;
exception when lock_not_available then
    return false;
end $$;

-- Ids never step back with the clock, so allowances can't tell the time from them.
create function microseconds_now() returns bigint language sql
return (extract(epoch from clock_timestamp()) * 1000000)::bigint;

drop function lock_batch;

-- Tries the locks of a batch's homes and accounts, and reads what its sends decide on. With `wait`, a home's lock is
-- waited for briefly. Only a later statement sees what a lock's last holder committed, which is why this is a function.
create function lock_batch(
    homes bigint[], wait boolean, account_locks bigint[], ids integer,
    authors bigint[], nonce_authors bigint[], nonce_texts text[],
    out backlogged bigint[], out held bigint[], out first_id bigint, out now bigint,
    out versions jsonb, out allowances jsonb, out nonces jsonb
) language plpgsql as $$
begin
    backlogged := array(
        select home_id from backlogs
        where home_id = any(homes) and until - clock_timestamp() between interval '0' and interval '1 second'
    );
    held := array(
        select lock from unnest(homes || account_locks) lock
        where not case
            when lock = any(backlogged) then true
            when wait and lock > 0 then lock_soon(lock)
            else pg_try_advisory_xact_lock(lock)
        end
    );
    select
        (select jsonb_agg(array[v.lock, v.version]) from versions v where v.lock = any(homes || account_locks)),
        (
            select jsonb_agg(array[a.account_id, a.day, a.day_bytes] || a.sent)
            from allowances a where a.account_id = any(authors)
        ),
        (
            select jsonb_agg(jsonb_build_array(n.account_id, n.nonce, n.message_id))
            from unnest(nonce_authors, nonce_texts) asked(author, text)
            join nonces n on n.account_id = asked.author and n.nonce = asked.text collate "C"
        )
    into versions, allowances, nonces;
    first_id := take_ids(ids);
    now := microseconds_now();
end $$;

create index on channel_members (account_id);
