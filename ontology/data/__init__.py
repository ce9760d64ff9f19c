"""The word lists, tables and starter ontology that are shipped with the package."""

from pathlib import Path

DATA_DIRECTORY = Path(__file__).parent
