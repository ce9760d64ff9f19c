"""Annotation of a title and an abstract with sentences, moves, objects and relations. No Solr, no store."""
