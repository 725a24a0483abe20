"""The database: models, engine, migrations and stored rankings."""
