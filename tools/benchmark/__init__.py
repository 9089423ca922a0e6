"""Measures warpath on the public benchmark scenes; docs/performance.md describes the workloads."""
