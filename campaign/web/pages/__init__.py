"""One module for each job at the bench, each with a blueprint of its pages and forms."""
