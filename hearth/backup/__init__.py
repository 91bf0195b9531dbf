"""Backups, made with COPY on Hearth's own connection: they need no pg_dump, and suit any version of Postgres."""
