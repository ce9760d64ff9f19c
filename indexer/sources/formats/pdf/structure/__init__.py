"""The last stage of the PDF reader: blocks to title, authors, abstract, identifiers and paragraphs."""
