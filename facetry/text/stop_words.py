"""English stop words in lower case, as one named set for each task.

The sets differ on purpose: a query drops "what" and "why", while language detection cannot use "a" or "in".
"""

from facetry.text.word_lists import parse_word_set

_CORE_WORDS = parse_word_set("a and as at by for in is on or to")
_COMMON_WORDS = _CORE_WORDS | parse_word_set("an are be it of the was")

# Parsing: never an initial of an abbreviation, a name, or a noun that was mistagged as a verb.
FUNCTION_WORDS = _COMMON_WORDS | parse_word_set(
    "do from has have if into no so that these this up us we were which with"
)

# Search: not required to match when a query has other words.
QUERY_STOP_WORDS = _COMMON_WORDS | parse_word_set(
    """about can do does from how into its not that their these this versus vs were what when where which who
    why with"""
)

# Linking: never linked to a concept, even if an ontology has such a label ("As", "He", "NO").
UNLINKABLE_STOP_WORDS = _COMMON_WORDS | parse_word_set("can had has he if no not so we")

# Linking: never part of a paraphrase of a concept's name.
PARAPHRASE_STOP_WORDS = _CORE_WORDS | parse_word_set("from not with")

# Language detection: evidence that a text is English. Words shared with other languages are left out.
ENGLISH_MARKER_WORDS = (_COMMON_WORDS - parse_word_set("a an as in")) | parse_word_set(
    """been between can from has have its not our than that their these this using we were which with"""
)
