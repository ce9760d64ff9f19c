"""Solr's schemas, field encodings, queries, client and local server."""
