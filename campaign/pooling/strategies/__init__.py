"""The pooling strategies, one to a file."""
