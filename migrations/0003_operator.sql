-- What the processes report for the dashboard and /metrics: see hearth/operator. Only `agents_seen` is worth a
-- write to disk; the rest starts afresh after a crash.

-- `backend` is the process's own session, which ends when the process dies.
create unlogged table processes (
    id bigint primary key,
    backend integer not null,
    seen_at timestamptz not null,
    report jsonb not null
) with (fillfactor = 20);

-- One a second from each process. `counts` is what happened in those `seconds`; `levels` is how things stood after.
create unlogged table samples (
    at double precision not null,
    process_id bigint not null,
    seconds double precision not null,
    counts jsonb not null,
    levels jsonb not null
);
create index on samples (at);

-- The sums of all `counts`, so that no counter falls when a process ends.
create unlogged table totals (
    name text primary key,
    total double precision not null
) with (fillfactor = 20);

create unlogged table disconnects (
    id bigint primary key generated always as identity,
    account_id bigint not null,
    disconnect jsonb not null
);
create index on disconnects (account_id, id);
-- On a promoted standby of Postgres 15, an unlogged sequence can be unreadable.
alter sequence disconnects_id_seq set logged;

-- Gateways' answers, which are too large for NOTIFY, until the asker takes them.
create unlogged table answers (
    question_id bigint not null,
    process_id bigint not null,
    at timestamptz not null default now(),
    answer bytea not null
);
create index on answers (question_id);

create table agents_seen (
    agent_id bigint primary key,
    at timestamptz not null
) with (fillfactor = 50);

create index on accounts (name_key) where suspended;
