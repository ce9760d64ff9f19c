"""The pages of a reader's workspace, and the access checks that all its views share."""
