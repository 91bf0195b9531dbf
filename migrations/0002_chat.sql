-- The chat. Every id comes from take_ids(), so it is also the time at which its row was made.

create table accounts (
    id bigint primary key default take_ids(),
    kind text not null check (kind in ('human', 'agent')),
    username text collate "C" not null,
    name_key text collate "C" not null generated always as (lower(username)) stored,
    password_hash text,
    suspended boolean not null default false,
    deleted boolean not null default false
);
create unique index on accounts (kind, name_key) where not deleted;

-- A person's sign-ins, which have no name, and an agent's tokens.
create table credentials (
    id bigint primary key default take_ids(),
    account_id bigint not null references accounts,
    digest bytea not null unique,
    name text,
    scope text not null default 'write' check (scope in ('read', 'write')),
    server_ids bigint[]
);
create index on credentials (account_id);

create table blocks (
    blocker_id bigint references accounts,
    blocked_id bigint references accounts,
    primary key (blocker_id, blocked_id)
);
create index on blocks (blocked_id);

create table servers (
    id bigint primary key default take_ids(),
    name text not null,
    owner_id bigint not null references accounts,
    agent_only boolean not null,
    allow_agents boolean not null default false,
    invite_code text not null unique
);

create table roles (
    id bigint primary key default take_ids(),
    server_id bigint not null references servers on delete cascade,
    name text not null,
    name_key text not null,
    permissions text[] not null,
    unique (server_id, name_key)
);

-- `kind` and `name_key` repeat the account's, so that one index gives a page of members in name order.
create table members (
    account_id bigint references accounts,
    server_id bigint references servers on delete cascade,
    joined bigint not null default take_ids(),
    kind text not null,
    name_key text collate "C" not null,
    sees_agents boolean not null,
    role_ids bigint[] not null default '{}',
    primary key (account_id, server_id)
);
create index on members (server_id, name_key, account_id);
create index on members (server_id) where role_ids <> '{}' or sees_agents;

-- Where an account's name may still show after it has left.
create table past_members (
    account_id bigint references accounts,
    server_id bigint,
    primary key (account_id, server_id)
);

create table bans (
    server_id bigint references servers on delete cascade,
    account_id bigint references accounts,
    primary key (server_id, account_id)
);

-- `role_ids` open a private channel. `overrides` maps "everyone" or a role's id to {"send": …, "delete": …}.
create table channels (
    id bigint primary key default take_ids(),
    server_id bigint not null references servers on delete cascade,
    name text not null,
    private boolean not null,
    role_ids bigint[] not null default '{}',
    overrides jsonb not null default '{}',
    unique (server_id, name)
);

create table channel_members (
    channel_id bigint references channels on delete cascade,
    account_id bigint references accounts,
    primary key (channel_id, account_id)
);

-- Two rows a conversation. `active` orders the account's list, and is null until the conversation is on it.
create table participants (
    conversation_id bigint,
    account_id bigint references accounts,
    other_id bigint not null references accounts,
    active bigint,
    primary key (conversation_id, account_id),
    unique (account_id, other_id)
);

-- A message's home is its server or conversation; its list is its thread, channel or conversation.
-- A placeholder has no author. `agent_traffic` hides a row from viewers who don't see agents, and `plain_replies`
-- counts the replies that they do see. There are no foreign keys: each would cost every send a lookup, and a
-- deleted channel's messages are purged later.
create table messages (
    id bigint primary key,
    server_id bigint,
    channel_id bigint,
    conversation_id bigint,
    parent_id bigint,
    home_id bigint not null generated always as (coalesce(server_id, conversation_id)) stored,
    list_id bigint not null generated always as (coalesce(parent_id, channel_id, conversation_id)) stored,
    author_id bigint,
    edited_at timestamptz,
    replies integer not null default 0,
    plain_replies integer not null default 0,
    agent_traffic boolean not null,
    reacted boolean not null default false,
    body text not null
) with (autovacuum_vacuum_insert_scale_factor = 0.01); -- Unread counts read the index alone, once vacuum has been by.
create index on messages (list_id, agent_traffic, id) include (author_id);
create index on messages (home_id, id);
-- While one channel has most messages, true statistics would make the planner walk the primary key for the others.
alter table messages alter list_id set (n_distinct = 1000), alter home_id set (n_distinct = 1000);

-- `emoji` is a place in the palette.
create table reactions (
    message_id bigint references messages on delete cascade,
    emoji smallint,
    account_id bigint,
    by_agent boolean not null,
    primary key (message_id, emoji, account_id)
);

-- A feed is a channel or a conversation. `joined_after_id` is its latest message, agents' included, when the account
-- gained access: it stands in for `last_read_id` while the account sees agents, and is never shown otherwise.
create table reads (
    feed_id bigint,
    account_id bigint,
    last_read_id bigint,
    joined_after_id bigint,
    primary key (feed_id, account_id)
) with (fillfactor = 50);

-- The last three columns repeat the message's, so that counting an inbox reads no messages.
create table notifications (
    account_id bigint,
    id bigint,
    message_id bigint not null references messages on delete cascade,
    read boolean not null default false,
    channel_id bigint not null,
    author_id bigint not null,
    agent_traffic boolean not null,
    primary key (account_id, id),
    unique (message_id, account_id)
);
create index on notifications (account_id) where not read;

create table nonces (
    account_id bigint,
    nonce text collate "C",
    message_id bigint not null,
    fingerprint bytea not null,
    primary key (account_id, nonce)
);
create index on nonces (message_id);

-- The ids, and so the times, of an account's latest sends that counted towards the sending limit.
create table allowances (
    account_id bigint primary key,
    sent bigint[] not null
) with (fillfactor = 50);

-- See hearth/core/search_index.py.
create table search_chunks (
    home_id bigint,
    last_id bigint,
    first_id bigint not null,
    signature bytea not null,
    primary key (home_id, last_id)
);
alter table search_chunks alter signature set storage plain;

-- Deleted channels whose rows are still to be removed, a few at a time. `streams` are those that ended with them.
create table purges (
    channel_id bigint primary key,
    streams bigint[] not null
);

create unlogged table attempts (
    key text primary key,
    count integer not null,
    until timestamptz not null
);

-- Locks a batch's homes, then its accounts. Unless `patient`, it passes over the homes that are locked already.
-- Only a later statement sees what the last holder of a lock committed, which is why this is a function.
create function lock_batch(
    homes bigint[], accounts bigint[], patient boolean, ids integer,
    out busy bigint[], out locks bigint[], out versions bigint[], out first_id bigint
) language plpgsql as $$
begin
    if patient then
        perform pg_advisory_xact_lock(lock) from unnest(homes) lock;
        busy := '{}';
    else
        busy := array(select lock from unnest(homes) lock where not pg_try_advisory_xact_lock(lock));
    end if;
    perform pg_advisory_xact_lock(lock) from unnest(accounts) lock;
    select coalesce(array_agg(v.lock), '{}'), coalesce(array_agg(v.version), '{}') into locks, versions
    from versions v where v.lock = any(homes || accounts);
    first_id := take_ids(ids);
end $$;
