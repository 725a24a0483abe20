"""Backups: every table of one snapshot in one file, which loads into either kind of database."""
