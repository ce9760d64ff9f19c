"""Telling a denial that holds for its whole arguments from one that holds only for a subgroup or a dose.

A parse can attach a restriction to the wrong word, so this reads the words, and allows only known ones.
"""

import re

_PARENTHETICAL_PATTERN = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# These phrases have a word of `_RESTRICTION_PATTERN`, but restrict nothing.
_NEUTRAL_PATTERN = re.compile(
    r"\b(?:in (?:contrast|conclusion|addition|summary|general|particular"
    r"|(?:this|our|the present) (?:study|trial)"
    r"|(?:the )?multivaria\w+ analys[ie]s|the (?:treatment|prevention) of|(?:treat|prevent|reduc)ing)"
    r"|in (?:patients|humans|man)(?=\W*$)|on the other hand"
    r"|(?:as )?compared (?:with|to) (?:placebo|controls?)"
    r"|(?:associat|correlat|interact|relat|link|consistent|compatible)\w* (?:with|between|to)"
    r"|(?:effects?|influence|impact|depends?|dependent) (?:on|of)"
    r"|(?:affected|influenced|altered|changed|modified) by"
    r"|(?:risk|incidence|intake|consumption|use|development|occurrence|prevalence|cause|levels?) of"
    r"|(?:risk(?: factors?)?|account|responsible|candidates?) for|(?:treatment|therapy) with"
    r"|(?:changes?|reduction|increase|decrease|improvement|role) in)\b",
    re.IGNORECASE,
)
_RESTRICTION_PATTERN = re.compile(
    r"\b(?:in|among|amongst|at|after|before|during|when|while|with|without|within|for|under|on|by|of|from"
    r"|than|until|unless|except|if|once|above|below|beyond|using|alone|only|further|fully|solely|entirely"
    r"|completely|always|all|any other|other|these|those|this|such|its|their|either|longer|doses?|dosage"
    r"|\d+ ?mg|severity|scores?|additional|added|adding|single|short-term|acute|early|late|directly"
    r"|independently|necessarily|simply|evidence|established|clear|sufficient|enough)\b",
    re.IGNORECASE,
)
_LEAD_PATTERN = re.compile(
    r"^.*?\b(?:show|indicate|suggest|demonstrate|conclude|find|found|confirm)\w* that "
)
# Text after one of these is another clause, which restricts nothing before it.
_CONTRAST_PATTERN = re.compile(r";|,? (?:whereas|whilst|while|although|suggesting|indicating) ")
_NEGATION_PATTERN = re.compile(r"\b(?:no|not|neither|nor|cannot|fail\w*|un[a-z]+|ineffective)\b|n['’]t", re.I)


def is_unrestricted_denial(text: str) -> bool:
    """Return True if the sentence `text` negates in its first clause, with no word that could restrict it."""
    text = _LEAD_PATTERN.sub("", _PARENTHETICAL_PATTERN.sub("", _PARENTHETICAL_PATTERN.sub("", text)))
    clause, *other_clauses = _CONTRAST_PATTERN.split(text)
    if any(map(_NEGATION_PATTERN.search, other_clauses)):
        return False
    return not _RESTRICTION_PATTERN.search(_NEUTRAL_PATTERN.sub("", clause))
