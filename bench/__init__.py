"""Benchmarks. `python -m bench --help` lists them; docs/performance.md has the method and the figures."""
