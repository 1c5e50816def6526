"""`python -m campaign` runs the command."""

from campaign.cli import main

main()
