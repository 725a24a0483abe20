"""One module per command, named after it, each with a Click object called `command`."""
