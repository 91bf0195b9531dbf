-- Sign-ins that expire, browsers that an account has used before, and links with which a person sets a password.

-- `used_at` is kept up for sign-ins only. Those that are already there count as used now.
alter table credentials add column used_at timestamptz not null default now(), add column user_agent text;
create index on credentials (used_at) where name is null;

create table known_browsers (
    account_id bigint references accounts,
    digest bytea,
    seen_at timestamptz not null default now(),
    primary key (account_id, digest)
);
create index on known_browsers (digest);

create table password_links (
    account_id bigint primary key references accounts,
    digest bytea not null unique,
    expires_at timestamptz not null
);
