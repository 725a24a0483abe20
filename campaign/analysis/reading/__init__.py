"""Help for someone who reads a document against a topic: which words match, and which passages are best."""
