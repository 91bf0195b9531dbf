"""Postgres from trio: the bridge to asyncpg, a pool of connections, and migrations."""
