"""Plumbing that every process uses: logging, counters, trio patterns and paths to sockets."""
