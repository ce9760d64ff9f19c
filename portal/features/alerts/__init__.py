"""What is new in saved searches and retracted in lists, and the mail that tells subscribers."""
