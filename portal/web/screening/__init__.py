"""The pages of screening projects. A project's key travels in the parameter `key`."""
