"""The groups of `scripts/benchmark`. Any module here with a function `run(bench)` is one."""
