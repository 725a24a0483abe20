"""A small campaign to try the product on. Its documents, runs and assessors are all simulated."""
