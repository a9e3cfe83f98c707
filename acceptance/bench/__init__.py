"""Benchmarks. Each writes its own figures into docs/guides/performance.md."""
