"""What a campaign has to show: computed summaries, and views of them."""
