"""The search as an immutable value, and its execution in Solr. Independent of Flask."""
