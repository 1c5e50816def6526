"""Tg from density against temperature. Needs no extra."""
