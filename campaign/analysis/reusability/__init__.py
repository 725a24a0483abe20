"""Five tests of whether a collection can be trusted beyond the runs and the assessors that made it."""
