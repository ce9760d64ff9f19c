"""The processes of `facetry serve`.

The command itself (`supervisor`) keeps Solr running and starts gunicorn's master (`arbiter`), which forks
two pools of workers. Interactive workers accept the clients' connections. They forward costly requests to
the batch workers, which have a lower CPU priority and are the only ones to load the parser and ontologies.
"""
