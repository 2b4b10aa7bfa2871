"""Generated takes, for the first start and the tutorial."""
