"""The second stage of the PDF reader: words to runs, lines and blocks in reading order, and figures."""
