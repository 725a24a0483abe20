"""The pages. Each module's `blueprint` is found automatically."""
