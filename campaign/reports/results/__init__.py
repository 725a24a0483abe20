"""Results as tables, plots, pages, a team's zip and a static site."""
