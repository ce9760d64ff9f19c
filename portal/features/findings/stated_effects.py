"""Reads a clause that explicitly links the subject to the object, in any field of science.

The patterns match the symbols of `cues`.
"""

import re
from typing import Literal, get_args

Finding = Literal["increase", "decrease", "no_effect", "association", "mixed", "investigated"]
FINDINGS: tuple[Finding, ...] = get_args(Finding)
# The effect on its object that an asserted statement of each family reports.
FINDING_BY_FAMILY: dict[str, Finding] = {
    **dict.fromkeys(("CAUSES", "PREDISPOSES", "INCREASES", "ASSOCIATED_WITH_MORE"), "increase"),
    **dict.fromkeys(("TREATS", "PREVENTS", "DECREASES", "ASSOCIATED_WITH_LESS"), "decrease"),
    **dict.fromkeys(("AFFECTS", "ASSOCIATED_WITH"), "association"),
}

_NOUN = "[xrgE]"
_AUXILIARIES = "[vn!~q]*"
_BEFORE_SUBJECT = r"(?:[gxrEmf@]|(?<=g)t){0,4}[Ss]"
_BEFORE_OBJECT = r"(?![,&])(?:[rx!,&]|(?<!x)[@ft]){0,9}O"
_AFTER_TERM = r"[xrgEKZC@fmt,&]{0,8}?"
_TERM = "[SsO]"
# The first match decides. `cue` gives the direction: without it, the finding is an association.
# `link` is searched for a negation, a hedge and a purpose.
LINK_PATTERNS = tuple(
    map(
        re.compile,
        (
            # "S is effective in the treatment of O"
            r"[Ss](?P<link>[^-+OSs>]{0,10})(?P<cue>e)(?:&x)?[@tE][Exfgmt@]{0,5}[OZ]",
            # "S reduces O", "S was associated with a lower risk of O"
            rf"[Ss](?P<link>(?:[^OSs>]{{0,12}}[&,](?=[v!]*[-+]))?[^-+OSs>]{{0,12}}?)(?P<cue>[-+]){_BEFORE_OBJECT}",
            # "O is reduced by S", "O falls with increasing S"
            rf"O[xrgEKZCS@fmt,&]{{0,9}}?(?P<link>{_AUXILIARIES})x?(?P<cue>[-+])[!x]{{0,2}}[ym@t]{_BEFORE_SUBJECT}",
            # "a lower risk of O among users of S"
            rf"(?P<link>^|[^-+Ss]{{0,5}}[,vmfn&]|vn?tx)[!q=]?(?P<cue>[-+]){_BEFORE_OBJECT}[xrvac!]{{0,4}}[ym@t]"
            + _BEFORE_SUBJECT,
            # "under S, O falls"
            rf"[@mt]{_BEFORE_SUBJECT}[xrgfm,]{{0,5}}O[xrf@]{{0,3}}(?P<link>{_AUXILIARIES})(?P<cue>[-+])(?![xr]*[Ss])",
            # "S causes O"
            rf"[Ss]{_AFTER_TERM}(?P<link>{_AUXILIARIES}[x!]{{0,2}})(?<![,&])(?P<cue>c)[t@f]?a?[xrf]{{0,2}}O",
            rf"O{_NOUN}{{0,2}}(?P<link>{_AUXILIARIES})(?P<cue>c)y{_NOUN}{{0,2}}[Ss]",
            # "S is inversely related to O", "S has no effect on O", "O was similar with S"
            rf"(?P<first>{_TERM}){_AFTER_TERM}(?<!&)(?P<link>{_AUXILIARIES}[ca]?[mt]?[vn!xq]{{0,3}}?)(?P<cue>[ip=])?"
            rf"(?:(?<==)|[ad]|(?<=i))[mtyB@]?[xrgEfm,&]{{0,5}}(?!(?P=first)){_TERM}",
            # "no association between S and O", "an effect of S on O"
            rf"(?P<link>[^SsO]{{0,6}}?)(?P<cue>[ip=])?[ad]v*[Bf@][xrEf]{{0,4}}(?P<first>{_TERM})[xrgE,f]{{0,4}}"
            rf"[&mtB@][xrgEf,&]{{0,4}}(?!(?P=first)){_TERM}",
            # "O shows a strong S dependence"
            r"O[xr]{0,2}(?P<link>v[nxv!]{0,4})Sa",
            # "patients with O had less S": the direction is not the object's
            r"[OZ][xrg]{0,2}(?P<link>v[vn!]*|[!]?)[-+][rf]{0,2}S",
        ),
    )
)
_SIGN_BY_CUE = {"+": 1, "c": 1, "p": 1, "-": -1, "i": -1, "e": -1, "U": 1, "D": -1}
# "Higher S" is S, and "low S", "S deficiency" and "without S" are less of it.
_MORE_SUBJECT_PATTERN = re.compile(r"(?:(?<![^@my,&tBf])\+r?f?r?|(?<![^my,])\+@r?)S|Sr?v?\+(?=,|$)")
_LESS_SUBJECT_PATTERN = re.compile(
    r"(?:(?<![^@my,&tBf])-r?f?r?|(?<![^my,])-@r?|hf|o)S(?!c)r?|Sr?(?:h|v?-(?=,|$))"
)
_STATISTIC_PATTERN = re.compile(r"yx?#+x?|[PQNUDul#]")
# The subject is not the clause's: "in users of S, exercise reduces O".
_FRONTED_SUBJECT_PATTERN = re.compile(r"(^|,)([@tm>][^,v]*)[Ss](?=[^,vO]*,[xE][^,OSs]*[-+ace])")
_PURPOSE_PATTERN = re.compile(r"(?<![acvn])t$")  # "S was given to reduce O", unlike "failed to reduce"
_DENIAL_PATTERN = re.compile(r"r?vn[v!]")  # "was not observed"
# The first test after the object is not significant, or the clause says so.
_NONSIGNIFICANT_PATTERN = re.compile(r"O[^PQNUD]*[QN]|O[^&,]*nv?!")
# A ratio gives the direction where no word does: "the risk of O with S (RR 1.4, 95% CI 1.1-1.8)".
_RATIO_PATTERN = re.compile(r"O[^-+UDN]*[ul]([UDN])")
_RISK_PATTERN = re.compile(rf"(?P<link>)r[ft]x?O[xr]{{0,2}}[@mt]{_BEFORE_SUBJECT}")
_VALENCE_TRANSLATIONS = {False: str.maketrans("bw", "+-"), True: str.maketrans("bw", "-+")}
_OPPOSITE_BY_FINDING: dict[Finding | None, Finding] = {"increase": "decrease", "decrease": "increase"}
# "S gave O relief", with no direction word, reports more of the measure.
_ATTAINED_PATTERN = re.compile(r"^([^-+bw=d]*?(?:[v!]|am|Sx))(?=[xr!]{0,2}O[^-+bw=d]*$)")


def resolve_valence(symbols: str, is_adverse: bool) -> str:
    """Return `symbols` with "better" and "worse" as directions of an object that `is_adverse` or not."""
    return symbols.translate(_VALENCE_TRANSLATIONS[is_adverse])


def read_inverse_effect(clause: str, is_loss: bool) -> Finding | None:
    """Return the finding on the object, where O in `clause` is its relief or, if `is_loss`, its loss."""
    clause = _ATTAINED_PATTERN.sub(r"\1+", clause.replace("@e@", "=m").replace("e", "b"))
    finding = read_stated_effect(clause, is_loss)
    return _OPPOSITE_BY_FINDING.get(finding, finding)


def read_stated_effect(clause: str, is_adverse: bool) -> Finding | None:
    """Return the finding that the symbols `clause` state, or None if they do not link the two terms.

    A question, a purpose and a guess give "investigated".
    """
    if "S" not in clause:
        return None
    clause = _LESS_SUBJECT_PATTERN.sub("s", resolve_valence(clause, is_adverse))
    words = _MORE_SUBJECT_PATTERN.sub("S", _STATISTIC_PATTERN.sub("", clause))
    words = _FRONTED_SUBJECT_PATTERN.sub(r"\1\2x", words)
    ratio = _RATIO_PATTERN.search(clause)
    patterns = (*LINK_PATTERNS, _RISK_PATTERN) if ratio else LINK_PATTERNS
    if not (match := next(filter(None, (pattern.search(words) for pattern in patterns)), None)):
        return None
    link, cue = match["link"], match.groupdict().get("cue") or (ratio[1] if ratio else "")
    preamble = words[: match.end("link")]
    if "?" in preamble or "~" in preamble or "W" in words or _PURPOSE_PATTERN.search(link):
        return "investigated"
    is_negated = (
        "n" in link or words[: match.start()].endswith("n") or _DENIAL_PATTERN.match(words, match.end())
    )
    if is_negated or cue == "=" or link.endswith("=") or _NONSIGNIFICANT_PATTERN.search(clause):
        return "no_effect"
    sign = _SIGN_BY_CUE.get(cue, 0) * (-1 if "s" in match[0] else 1)
    return "association" if not sign else "increase" if sign > 0 else "decrease"
