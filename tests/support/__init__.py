"""What tests share: a person's machine, and transcripts as the apps write them."""
