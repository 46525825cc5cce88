"""What the archive says: insights, highlights, episodes, recurring items, topics and scores."""
