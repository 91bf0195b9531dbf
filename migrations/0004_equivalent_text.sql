-- Composed and decomposed accents now compare as equal.

-- Roles' names are compared by Hearth, under the server's lock. Two that differed only in that way both stay.
alter table roles drop column name_key;

-- A chunk's filter was made from its text as typed. Where that wasn't composed, the chunk now passes every search,
-- and so is read. A database in SQL_ASCII can't tell, so there it is every chunk that has text outside ASCII.
update search_chunks c set signature = decode(repeat('ff', length(signature)), 'hex')
where exists(
    select from messages where home_id = c.home_id and id between c.first_id and c.last_id and case
        when current_setting('server_encoding') = 'UTF8' then body is not nfc normalized
        else body ~ '[^\x01-\x7f]'
    end
);
