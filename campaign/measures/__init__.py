"""The one ranking rule, the registry of measures, and the engine that scores runs."""
