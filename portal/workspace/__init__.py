"""What readers create and keep: lists, saved searches and screening projects, and who may open them."""
