-- The effect log, and the locks and ids that order writes. Nothing here knows a chat rule.

-- Ids are microseconds on the clock, so a gap between two counts nothing hidden, and no two things share one.
create sequence last_id;

create function take_ids(wanted integer default 1) returns bigint language plpgsql as $$
declare
    first bigint;
begin
    begin
        perform pg_advisory_xact_lock(0, 1);
        first := setval('last_id', wanted + greatest(
            pg_sequence_last_value('last_id'), (extract(epoch from clock_timestamp()) * 1000000)::bigint
        )) - wanted + 1;
        -- Rolling this block back frees the lock now, not at commit. Sequences and variables aren't rolled back.
        raise sqlstate 'HE001';
    exception when sqlstate 'HE001' then
        return first;
    end;
end $$;

-- A lock's version changes whenever access under it may have, which tells a process that its cache is stale.
create table versions (
    lock bigint primary key,
    version bigint not null
) with (fillfactor = 70);

-- `head` is the last position given out; its row is the log's lock. Positions up to `pruned` are gone.
create table log_head (head bigint not null);
create table log_tail (pruned bigint not null);
insert into log_head values (0);
insert into log_tail values (0);

-- A row with a stream is an effect. A row without one is a control: see hearth/fanout/entries.py.
create table log (
    position bigint primary key,
    at timestamptz not null,
    stream bigint,
    home_id bigint,
    payload json not null,
    variants json
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_insert_scale_factor = 0.05);
create index on log (stream, position);
alter table log alter stream set (n_distinct = 1000);

-- How many effects each stream has carried. An account's own stream has its id, and also takes over the count of
-- each subscription that the account closes.
create table streams (
    id bigint primary key,
    count bigint not null
) with (fillfactor = 50);

create table subscriptions (
    account_id bigint not null,
    stream bigint not null,
    from_position bigint not null,
    from_count bigint not null,
    to_position bigint
);
create index on subscriptions (account_id);
create unique index on subscriptions (stream, account_id) where to_position is null;
create index on subscriptions (to_position) where to_position is not null;

-- The last statement before COMMIT. It holds the log's lock until then, so positions are in commit order.
create function append_to_log(size integer, entries json, subscribe json, unsubscribe json) returns void
language plpgsql as $$
declare
    before bigint;
begin
    update log_head set head = head + size returning head - size into before;

    if unsubscribe is not null then
        with closed as (
            update subscriptions s set to_position = before
            from json_to_recordset(unsubscribe) u(account_id bigint, stream bigint)
            where (s.stream, s.account_id) = (u.stream, u.account_id) and s.to_position is null
            returning s.account_id, coalesce((select count from streams where id = s.stream), 0) - s.from_count as got
        )
        insert into streams select account_id, sum(got) from closed group by account_id
        on conflict (id) do update set count = streams.count + excluded.count;
    end if;

    if subscribe is not null then
        insert into subscriptions
        select account_id, stream, before, coalesce((select count from streams where id = stream), 0)
        from json_to_recordset(subscribe) s(account_id bigint, stream bigint);
    end if;

    with appended as (
        insert into log
        select before + n, (select clock_timestamp()), stream, home_id, payload, variants
        from rows from (json_to_recordset(entries) as (stream bigint, home_id bigint, payload json, variants json))
            with ordinality e(stream, home_id, payload, variants, n)
        returning stream
    )
    insert into streams select stream, count(*) from appended where stream is not null group by stream
    on conflict (id) do update set count = streams.count + excluded.count;

    perform pg_notify('hearth_log', (before + size)::text);
end $$;
