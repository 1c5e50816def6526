"""Molecular features of epoxy resins and hardeners, and an ensemble that predicts their Tg."""
