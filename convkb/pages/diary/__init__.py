"""What the diary's templates are given."""
