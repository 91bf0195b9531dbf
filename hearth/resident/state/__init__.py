"""What outlasts a restart: the SQLite store, its outbox, and the library's git repository."""
