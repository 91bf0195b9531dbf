"""The effect log in Postgres: its entries, appending to it, and reading it for one account."""
