"""Results from elsewhere, read and put in this campaign's terms. A source is never written to."""
