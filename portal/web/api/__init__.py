"""The JSON routes that have no page module of their own, and the OpenAPI document."""
