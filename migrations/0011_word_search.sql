-- The index of word search: see hearth/core/search/segments.py. It starts empty, and is filled in the background.

-- `ids` has 8 bytes for each message, in order, and `place_numbers` 2, which count into `places`.
create table word_segments (
    home_id bigint not null,
    last_id bigint primary key,
    first_id bigint not null,
    size integer not null,
    places bigint[] not null,
    ids bytea not null,
    place_numbers bytea not null
);
create index on word_segments (home_id, last_id);
alter table word_segments alter ids set storage external, alter place_numbers set storage external;

-- A run of a segment's sorted terms. The postings of term n are the bytes from offsets[n] up to offsets[n + 1].
create table word_blocks (
    last_id bigint references word_segments on delete cascade,
    first_term bytea,
    terms bytea[] not null,
    offsets integer[] not null,
    postings bytea not null,
    primary key (last_id, first_term)
) with (toast_tuple_target = 8160);
alter table word_blocks alter postings set storage external;

-- Messages that were edited or deleted, until their segments are made again. With no unique key, no writer waits here.
create table word_changes (
    home_id bigint not null,
    message_id bigint not null,
    edited boolean not null
);
create index on word_changes (home_id, message_id);
create index on word_changes (home_id) where edited;

-- The index holds words, so these are triggers: no way of removing text may leave its words behind.
create function note_edit() returns trigger language plpgsql as $$
begin
    insert into word_changes values (new.home_id, new.id, true);
    return null;
end $$;
create trigger note_edit after update of body on messages for each row execute function note_edit();

create function note_deletions() returns trigger language plpgsql as $$
begin
    insert into word_changes select home_id, id, false from deleted;
    return null;
end $$;
create trigger note_deletions after delete on messages referencing old table as deleted
for each statement execute function note_deletions();
