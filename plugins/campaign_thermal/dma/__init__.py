"""Dynamic mechanical analysis: the glass transition of a temperature sweep."""
