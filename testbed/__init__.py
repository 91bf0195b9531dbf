"""Real programs and sample data, for the tests and the benchmarks alike."""
