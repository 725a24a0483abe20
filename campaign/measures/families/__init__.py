"""The measures, a family in each module. Importing a module registers its measures."""

from campaign.measures.families import (
    classic,
    gain,
    incomplete,
    judgment_groups,
    precision,
    preferences,
    sets,
    user_models,
)

__all__ = ["classic", "gain", "incomplete", "judgment_groups", "precision", "preferences", "sets", "user_models"]
