"""From the text of a query to its conditions: parsing, concept matching and analysis."""
