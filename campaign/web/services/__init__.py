"""What the page needs beyond `Campaign`, free of Flask: shared campaigns, editing and uploads."""
