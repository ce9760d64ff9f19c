"""The values that databases, spreadsheets and scripts write in place of a missing value."""

# Case-sensitive, because "Na", "Nan" and "Null" are names.
PLACEHOLDERS = frozenset(
    {"", "-", "--", "?", "None", "none", "NONE", "NULL", "null", "(null)", "\\N", "undefined", "[]"}
    | {"NA", "N/A", "N/a", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NaT"}
    | {"no pagination", "No Pagination", "No Pagination Specified"}
)
