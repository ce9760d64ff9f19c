"""From files to Solr: sources, annotation, the store and publishing, joined by jobs."""
