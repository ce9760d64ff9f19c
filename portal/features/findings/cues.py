"""The cue words of findings. A sentence is encoded as a string with one of these symbols for each token.

    S O C   the subject, the object and the comparator      s     less of the subject
    + -     more, less                                      b w   better, worse
    =       no difference                                   n     negation
    d       a difference or an effect without a direction   !     statistically significant
    a       an association                                  p i   positive, inverse
    c       causation                                       h     a shortage: "deficiency"
    >       a comparison: "than"                            ; , & a clause boundary, a comma, "and"
    g       a group of participants                         E K   the exposure or its group, the control group
    ?       an aim, a question or an earlier study          ~     a hedge
    v       an auxiliary verb                               x     any other word
    y       "by"        m  "with"       f  "of"             t     "to", "for", "on"
    @       "in", "after", "under"      B  "between"        o     "without"
    r       a measure of something: "risk", "level"         z     an earlier time: "baseline"
    e       "effective"     F  "factor"                     q     a weak difference: "trend"
    H L     "high", "low"   j  "adjusted"                   W     an open question: "unclear"
    I       "independent"
    Z       the object as a setting: "patients with O"
    R M     a measure of less of the object: "O relief", "O loss". Encoding ends with O in their place

`significance` adds the symbols of statistics.
"""

from facetry.text.word_lists import parse_word_set
from portal.text.stemming import stem_word


def _inflect_verbs(text: str) -> str:
    """Return the whitespace-separated regular verbs in `text`, each in its four forms."""
    return " ".join(
        f"{verb} {verb}{'es' if verb.endswith(('sh', 'ss', 'ch')) else 's'} {root}ed {root}ing"
        for verb in text.split()
        for root in [verb.removesuffix("e")]
    )


_WORDS_BY_SYMBOL = {
    "+": _inflect_verbs(
        """increase raise elevate enhance promote boost augment accelerate prolong stimulate upregulate
        strengthen double extend lengthen enlarge potentiate facilitate exceed predispose widen broaden
        gain heighten"""
    )
    + """ higher greater larger longer more bigger stronger faster heavier deeper highest greatest largest
    longest rise rises rose rising grow grows grew elevation elevations enhancement prolongation
    increment excess amplify amplifies amplified upregulation""",
    "-": _inflect_verbs(
        """decrease reduce lower diminish inhibit suppress attenuate prevent protect shorten decline weaken
        relieve alleviate abolish eliminate downregulate lessen minimize minimise slow quench mitigate halve
        deplete blunt hinder narrow destroy"""
    )
    + """ less fewer smaller shorter lesser weaker slower lowest smallest shortest fewest fall falls
    fell drop drops dropped shrink shrinks reduction reductions suppression inhibition attenuation
    prevention protection protective decrement downregulation""",
    "b": _inflect_verbs("improve ameliorate outperform favor favour benefit restore")
    + """ better best superior superiority improvement improvements beneficial
    favorable favourable easier""",
    "w": _inflect_verbs("worsen impair deteriorate aggravate exacerbate degrade")
    + " worse worst poorer inferior deterioration detrimental",
    "=": """similar similarly comparable equivalent equal equally same identical unchanged unaffected
    unaltered unrelated uncorrelated insensitive nonsignificant insignificant noninferior noninferiority
    negligible indistinguishable ineffective nonsignificantly insignificantly""",
    "n": "no not neither nor none never cannot fail fails failed unable lack lacked little non hardly",
    "d": _inflect_verbs("differ change affect influence alter modulate impact tune regulate")
    + """ difference differences different effect effects modify modifies modified vary varies varied
    alteration alterations modulation tunable""",
    "!": "significant significantly significance markedly substantially",
    "a": _inflect_verbs("associate correlate relate link depend predict")
    + """ association associations correlation correlations relation relationship relationships dependence
    dependent predictor predictors proportional""",
    "p": "positive positively",
    "i": "inverse inversely negative negatively anti anticorrelated anticorrelation anticorrelates",
    "c": _inflect_verbs("cause induce produce provoke generate contribute")
    + " lead leads led leading resulted resulting trigger triggers triggered drive drives driven",
    "h": "deficiency insufficiency deficient deprivation withdrawal discontinuation cessation depletion",
    ">": "than compared comparison vs versus",
    ";": "; but whereas while whilst although though however except yet despite",
    ",": ", : that which",
    "&": "and or",
    "g": """group groups arm arms recipients patients participants subjects women men children
    those people individuals adults survivors infants rats mice treated receiving received assigned""",
    "E": "intervention experimental active treatment therapy supplementation use users exposure",
    "K": "placebo control controls sham usual nonusers nonsmokers untreated vehicle saline",
    "?": _inflect_verbs("investigate examine evaluate assess explore aim hypothesize hypothesise")
    + " whether if hypothesis expectation expected concerns previous previously",
    "~": "may might could possibly perhaps possible potential potentially should",
    "q": "trend tended tendency slightly numerically marginally",
    "e": "effective efficacious",
    "F": "factor factors",
    "I": "independent",
    "H": "high strong large",
    "L": "low weak small",
    "j": "adjusted adjusting adjustment controlling stratified categorized regardless irrespective added",
    "W": "needed warranted unclear unknown controversial uncertain future requires deserves",
    "v": """is are was were be been being has have had did does do can will would remained remains found shown
    observed seen noted appear appears appeared seem seems seemed show shows showed exhibit exhibits
    confirmed confirms confirm revealed reveals demonstrated demonstrates detected identified experienced""",
    "y": "by",
    "m": "with",
    "f": "of",
    "t": "to for on against",
    "@": "in after under among following upon during at through via when from as",
    "B": "between both",
    "o": "without",
    "r": """risk risks incidence prevalence rate rates level levels odds likelihood probability frequency
    number numbers proportion percentage score scores value values concentration concentrations amount
    severity occurrence development developing mean median average total overall degree case cases onset
    episodes events attack attacks activity efficiency intensity magnitude relative""",
    "z": "baseline pretreatment pre before",
}
SYMBOL_BY_WORD = {word: symbol for symbol, words in _WORDS_BY_SYMBOL.items() for word in words.split()}
SYMBOL_BY_WORD["relative to"] = ">"
SYMBOL_BY_WORD |= dict.fromkeys(
    ["the", "a", "an", "its", "their", "also", "statistically", "s", "strongly"], ""
)

# More of one of these is less of a disease or a symptom.
RELIEF_WORDS = parse_word_set(
    "relief healing remission resolution cure eradication freedom disappearance alleviation palliation"
)
# An outcome that is named with one of these words is better when there is less of it.
ADVERSE_STEMS = frozenset(
    map(
        stem_word,
        parse_word_set(
            """pain symptom mortality death risk anxiety depression stress distress fatigue disability
            severity nausea vomiting adverse complication error loss cost pressure hba1c glucose cholesterol
            ldl triglyceride bmi fat resistance recurrence relapse exacerbation burden discomfort dyspnea
            insomnia headache migraine asthma hypertension diabetes obesity stroke dementia edema swelling
            inflammation incidence vas stay plaque lesion itch pruritus cough wrinkle stiffness
            anger confusion worry agitation"""
        ),
    )
)
