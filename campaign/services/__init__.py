"""One module per step of a campaign. A service owns permission, transaction and journal entry."""
