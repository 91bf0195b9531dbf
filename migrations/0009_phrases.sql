-- Signatures now hold runs that span words. A chunk without one may match any search, until it is signed again.
alter table search_chunks drop column signature, add column signature bytea;
alter table search_chunks alter signature set storage plain;
create index on search_chunks (home_id, last_id) where signature is null;
