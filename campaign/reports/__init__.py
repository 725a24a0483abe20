"""Tables, plots and the static site."""
