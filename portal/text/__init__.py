"""Text functions that search and the features share: highlighting, snippets and labels."""
