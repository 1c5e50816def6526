"""What an oven schedule does to a resin, and the shortest one that does the job."""
