"""Speed and memory, measured beside a peer. Run one with `python -m benchmarks.NAME`."""
