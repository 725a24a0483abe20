"""Passwords, sessions, tokens, invitations and registration. None of it needs a mail server."""
