"""The glass transition temperature against the degree of cure."""
