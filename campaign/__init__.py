"""Campaign: run a TREC-style evaluation campaign."""
