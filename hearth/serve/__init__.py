"""Running Hearth on one machine: its processes, its port and its private Postgres."""
