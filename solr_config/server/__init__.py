"""The local Solr server, which runs as long as a command uses it."""
