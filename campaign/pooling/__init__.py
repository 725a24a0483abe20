"""Pooling strategies: rankings in, documents to judge out."""
