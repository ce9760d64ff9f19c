"""The first stage of the PDF reader: glyphs to words, with symbols, accents and formulas decoded."""
