"""What the judging pages and their API routes share."""
