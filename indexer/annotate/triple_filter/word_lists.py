"""Word classes that let the triple filter generalize beyond its training words. Keys, as in the terms."""

from facetry.text.word_lists import parse_word_set

# They name who took part in a study.
PARTICIPANT_NOUNS = parse_word_set(
    """respondent user reviewer investigator researcher clinician physician nurse observer student survivor
    smoker inpatient outpatient subgroup animal mouse rat elder professional household responder"""
)
# Alone, they refer to something that another sentence names.
ANAPHORIC_NOUNS = parse_word_set(
    """treatment therapy drug agent compound medication intervention regimen program programme protocol dose
    diet extract disease disorder symptom lesion reaction pathway signal transition phase mode state line
    field fluctuation representation algorithm architecture network device material particle element
    ingredient topic project product unit block channel reconstruction approximation derivation instrument
    assay questionnaire survey trial score event anomaly coupling interaction tissue cell protein gene site
    surface layer band spectrum"""
)
# They need a complement: "the accumulation of X", "a shift in X".
RELATIONAL_NOUNS = parse_word_set(
    """abundance access accumulation activation activity adherence amplitude balance barrier burden capacity
    center chance classification compliance correspondence cost coverage decline departure depth diagnosis
    discrepancy distance distribution energy ensemble failure frequency gain gap growth induction inhibition
    integration intensity lag length lifetime location loss manifestation mass maximum minimum morphology
    normalization perception population predominance preference production prognosis progression proportion
    recommendation recovery release resilience response satisfaction separation sequence shape shift slope
    stability stage statistics suppression synthesis transmission variability variance volume width"""
)
# They often need a second complement, which a triple lacks: "connect X to Y".
INCOMPLETE_VERBS = parse_word_set(
    """allow bridge bring combine compare confine connect contrast convert couple distinguish divide draw
    encourage extend feature give help incorporate integrate interpret keep lead leave link make place put
    range relate replace separate set shift take transform turn vary"""
)
EMPTY_VERBS = parse_word_set(
    """achieve address attain comprise conduct constitute demonstrate establish experience face gain get have
    highlight illustrate include indicate involve maintain meet obtain offer outline perform play present
    provide reach reflect remain represent require reveal show suggest support undergo understand yield"""
)
# They evaluate or locate a noun, and name no kind of it.
VAGUE_MODIFIERS = parse_word_set(
    """adequate associated basic broad classical clinical common complex complementary concrete consistent
    conventional critical current definite direct dominant effective essential experimental final full
    fundamental general global growing high initial large local low minimal modest natural negative numerical
    optimal perfect persistent physical positive potential practical primary pronounced related relative
    representative robust secondary single small stable standard strong successful theoretical therapeutic
    total traditional unified valid viable weak"""
)
