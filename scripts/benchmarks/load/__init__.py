"""Simulated people working on a real `campaign serve`, over loopback. The tests run short versions."""
