-- Names this start of Postgres and this log. Positions and streams' counts can be compared only within one life.
create function log_life() returns text language sql stable
return date_part('epoch', pg_postmaster_start_time())::text || ' ' || to_regclass('log')::oid::text;

-- Tells the writer the last position that it took. It is a notice, since COMMIT follows in the same round trip, and
-- only the last statement's result comes back.
create function report_head() returns void language plpgsql as $$
begin
    raise info using errcode = 'HE002', message = (select head from log_head), detail = log_life();
end $$;
