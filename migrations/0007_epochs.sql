-- A record of each start of Postgres, by which Hearth tells a restart from files that were put back.
-- See hearth/fanout/epochs.py.

create table epochs (
    number bigint primary key,
    name text not null unique,
    lineage text not null,
    started timestamptz not null
);

-- An account's seq when an epoch ended. There is no row if it was the same when the one before ended.
create table epoch_ends (
    account_id bigint,
    epoch bigint,
    seq bigint not null,
    primary key (account_id, epoch)
);

-- A credential resumed with this name during a later epoch, so its clients may have that epoch's seqs under it.
create table epoch_aliases (
    credential_id bigint,
    name text,
    epoch bigint not null,
    primary key (credential_id, name)
);

-- The cluster and its timeline, which a failover changes. Null where the provider withholds them, as Aurora does.
create function timeline() returns text language plpgsql as $$
begin
    return (select system_identifier from pg_control_system()) || ' ' || left(pg_walfile_name(pg_current_wal_lsn()), 8);
exception when others then
    return null;
end $$;

-- A hash of what a restore or a failover changes. A stored value would come back with a restore.
create function lineage() returns text language sql as $$
    select left(encode(sha256(convert_to(concat_ws(' ',
        timeline(), (select oid from pg_database where datname = current_database()), to_regclass('log')::oid
    ), 'UTF8')), 'hex'), 16)
$$;

-- Until now the lineage was the epoch, and clients resume with it. It goes on if older nodes are still running.
insert into epochs select 1, lineage(), lineage(), case
    when exists(
        select from pg_stat_activity
        where datname = current_database() and application_name = 'hearth' and pid <> pg_backend_pid()
    ) then pg_postmaster_start_time()
    else 'epoch'
end;
