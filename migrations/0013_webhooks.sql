-- A webhook's id is that of the account that its posts are by. That account is `deleted` from the start, so it only
-- names an author: it holds no username, nobody can act as it, and no list has it. It outlives the webhook.
create table webhooks (
    id bigint primary key references accounts,
    channel_id bigint not null references channels on delete cascade,
    digest bytea not null unique
);
create index on webhooks (channel_id);
