"""What the command and the bench page share of an analysis: its typed inputs and its findings."""
