"""The versions of the annotation's output. Importing them loads no model.

Increment a version when its output changes; tests/test_versions.py fails until then.
"""

# Keys the cached parses: a new version parses every paper again in the next build.
PARSER_VERSION = "3"
# A new version links every cached parse again in the next build.
LINKER_VERSION = "4"
