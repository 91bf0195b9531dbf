-- The columns are the fields in records.py. People quote ids, so `autoincrement` keeps them from being used twice.
begin;

create table tasks (
    id integer primary key autoincrement, at, owner_id, owner_name, owner_kind, place, state, turn, schedule
);
create index tasks_by_owner on tasks (owner_id, place);
create index tasks_by_state on tasks (state);

create table instructions (id integer primary key, at, task_id references tasks, message_id, text);
create index instructions_by_task on instructions (task_id);
create index instructions_by_message on instructions (message_id);

create table sources (id integer primary key, at, task_id references tasks, number, kind, ref, version, label, text);
create unique index sources_by_task on sources (task_id, kind, ref, version);
create index sources_by_ref on sources (ref);

create table actions (
    id integer primary key autoincrement, at, task_id references tasks, turn, tool, request, key,
    decision, decided_by, decided_in, decided_at, started_at, outcome
);
create index actions_by_task on actions (task_id);
create index actions_by_decision on actions (decision);

create table letters (id integer primary key, at, place, body, key, task_id, action_id, cited, tried_at, message_id);
create index letters_by_message on letters (message_id);
create index letters_by_place on letters (place);
create index letters_by_task on letters (task_id);

create table facts (id integer primary key autoincrement, at, place, owner_id, text);
create table bases (id integer primary key, at, fact_id references facts on delete cascade, source_id references sources);
create index bases_by_fact on bases (fact_id);
create index bases_by_source on bases (source_id);

create table runs (
    id integer primary key, at, task_id, owner_id, trigger, model, input_tokens, output_tokens, dollars, outcome
);
create index runs_by_time on runs (at);

-- The stream's position, and other single values, as JSON.
create table marks (name primary key, value) without rowid;

pragma user_version = 1;
commit;
