"""The built-in prior for the Tg of epoxies: its model, its coefficients and their fit."""
