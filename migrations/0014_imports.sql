-- Imports from other services: see hearth/importing. A `key` is the id that a thing had there.

-- `origin` is the service and the community's id there. An import outlasts its server, so that importing again after
-- a rehearsal finds the same accounts.
create table imports (
    id bigint primary key,
    origin text not null,
    owner_id bigint not null references accounts,
    server_id bigint unique references servers on delete set null
);
create index on imports (origin);

create table imported_accounts (
    import_id bigint references imports,
    key text,
    account_id bigint not null references accounts,
    primary key (import_id, key)
);
create index on imported_accounts (account_id);

-- A row outlasts its channel, so that a top-up doesn't bring a deleted one back.
create table imported_channels (
    server_id bigint references servers on delete cascade,
    key text,
    channel_id bigint not null,
    private boolean not null,
    member_keys text[] not null,
    primary key (server_id, key)
);

-- `server_id` is null until the run has finished. Until then its new channels don't exist, but their messages do.
create table import_runs (
    id bigint primary key default take_ids(),
    home_id bigint not null,
    channel_ids bigint[] not null,
    server_id bigint references servers on delete cascade
);
create index on import_runs (server_id);

-- Which posts have been imported, a few thousand a row. They outlast their messages, too.
-- `records` is zlib's form of a JSON list, which has each post's key, its first message's id and its channel's id.
create table imported_messages (
    run_id bigint references import_runs on delete cascade,
    first_id bigint,
    records bytea not null,
    primary key (run_id, first_id)
);
alter table imported_messages alter records set storage external;

-- The account that an imported one was attached to. The index of word search may still have the old id as an author.
alter table accounts add column attached_to bigint;
create index on accounts (attached_to) where attached_to is not null;
