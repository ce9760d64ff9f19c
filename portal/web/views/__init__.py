"""The public pages, one blueprint per module. A feature's JSON route is in the module of its page."""
