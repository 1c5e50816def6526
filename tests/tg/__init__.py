"""Tests of the Tg plugin."""
