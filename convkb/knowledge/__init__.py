"""One query each for troubles, rules, work, todos, topics and highlights; and the person's marks and notes."""
