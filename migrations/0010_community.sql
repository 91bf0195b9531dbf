-- What a large community needs: following, finding and moderating.

-- `display_key` is the display name in the form that searches compare.
alter table accounts add column display_name text, add column display_key text;
alter table channels add column topic text, add column category text;
alter table bans add column reason text;

-- Someone who deleted their account can still be banned, so that their messages can be deleted with the ban.
with wrote as materialized (select distinct author_id, server_id from messages where server_id is not null)
insert into past_members select * from wrote where (select deleted from accounts where id = wrote.author_id)
on conflict do nothing;

create table mutes (
    channel_id bigint references channels on delete cascade,
    account_id bigint,
    primary key (channel_id, account_id)
);
create index on mutes (account_id);

-- `pin_id` orders a feed's pins.
alter table messages add column pin_id bigint;
create index on messages (coalesce(channel_id, conversation_id), pin_id) where pin_id is not null;

-- `chosen` is null for a parent's author who has neither replied, followed nor stopped. Their row is made by the first
-- reply, and is `agent_traffic` until a reply that isn't. A thread's read marks are in `reads`, under its parent's id.
create table follows (
    parent_id bigint references messages on delete cascade,
    account_id bigint,
    channel_id bigint not null,
    chosen boolean,
    agent_traffic boolean not null,
    primary key (parent_id, account_id)
);
create index on follows (account_id, channel_id) include (parent_id, agent_traffic) where chosen is not false;

-- Makes everyone follow those of these threads that they wrote in, with all read. For messages not sent one by one.
create function follow_past_threads(parents bigint[]) returns void language sql as $$
    with followed as (
        insert into follows
        select p.id, writer.id, p.channel_id, bool_or(writer.chosen), bool_and(writer.agent_traffic)
        from messages p, lateral (
            select p.author_id, null, p.plain_replies = 0
            union all select author_id, true, false from messages where list_id = p.id
        ) writer(id, chosen, agent_traffic)
        where p.id = any(parents) and writer.id is not null
        group by p.id, p.channel_id, writer.id
        on conflict do nothing returning parent_id, account_id
    )
    insert into reads
    select thread.id, unnest(account_ids), latest.*
    from (select parent_id, array_agg(account_id) from followed group by parent_id) thread(id, account_ids), lateral (
        select max(id) filter (where not agent_traffic), max(id) filter (where agent_traffic)
        from messages where list_id = thread.id
    ) latest
    on conflict do nothing
$$;
select follow_past_threads(array(select id from messages where replies > 0));

-- A timeout outlasts leaving, so it is not part of `members`.
create table timeouts (
    server_id bigint references servers on delete cascade,
    account_id bigint references accounts,
    until timestamptz not null,
    reason text,
    primary key (server_id, account_id)
);
create index on timeouts (until);

-- A dismissed report stays, so that its reporter can't simply file it again.
create table reports (
    message_id bigint references messages on delete cascade,
    reporter_id bigint,
    id bigint not null,
    at timestamptz not null default now(),
    server_id bigint not null,
    channel_id bigint not null,
    agent_traffic boolean not null,
    reason text not null,
    dismissed_at timestamptz,
    primary key (message_id, reporter_id)
);
create index on reports (server_id, id) where dismissed_at is null;
create index on reports (reporter_id, at);

-- Names are kept as they were at the time, since the channel or role may be gone.
create table audit (
    server_id bigint references servers on delete cascade,
    id bigint default take_ids(),
    actor_id bigint not null,
    action text not null,
    reason text,
    account_id bigint,
    channel_name text,
    private_channel_id bigint,
    role_name text,
    changes jsonb not null,
    agent_traffic boolean not null,
    primary key (server_id, id)
);
