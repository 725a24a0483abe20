"""The Python interface. `campaign` exports these names lazily."""
