-- An agent's buttons and sources, as `{"actions": […], "sources": […]}`; its commands; and which agents are connected.
alter table messages add column extras text;
alter table accounts add column commands jsonb not null default '[]';
alter table processes add column agent_ids bigint[] not null default '{}';
create index on members (server_id, name_key) where kind = 'agent';
