"""Nouns that are too generic to name a topic on their own. Singular, lower case and American spelling."""

from facetry.text.word_lists import parse_word_set

# Never a term, nor an argument of a triple.
NON_TERM_NOUNS = parse_word_set(
    """result work paper article letter study review report finding conclusion author aim goal purpose
    objective background introduction contribution thesis talk note manuscript chapter lecture discussion
    summary overview way fact case example instance term order addition contrast respect regard basis view
    context sake kind sort lot number amount variety range set series couple part portion majority rest extent
    presence absence lack use need help account attention interest importance possibility issue question
    aspect detail point place thing today year month week day hour minute decade time total consideration
    investigation research insight understanding knowledge advantage attempt effort focus emphasis implication
    consequence literature success progress agreement comparison course hand turn means mean p n ci january
    february march april june july august september october november december multicenter pilot future
    likelihood latter former date end step avenue door route rise ii iii iv highlight conjunction relation
    face occasion circumstance opportunity challenge capability utility reason degree sense third quarter
    dozen hundred thousand million billion remainder plethora multitude handful favor manner promise spite
    accordance advent motivation intuition necessity prerequisite caution exception beginning ten ref url wk
    claim controversy scope guidance era copy transl yesterday tomorrow tonight monday tuesday wednesday
    thursday friday saturday sunday century"""
)
NON_TERM_NOUNS |= {"double blind", "single blind", "open label", "in plane", "long term", "short term"}
NON_TERM_NOUNS |= {
    f"{prefix} {event}" for prefix in ("pre", "post") for event in ("dose", "intervention", "treatment")
}

# Not a mention alone, but informative beside another term. As an argument, "the level of X" stands for X.
TRANSPARENT_NOUNS = parse_word_set(
    """effect role property feature characteristic value level type form class factor change difference
    increase decrease problem application evidence data datum group behavior nature impact influence situation
    condition information ability risk incidence prevalence severity association relationship area development
    combination effectiveness efficacy safety tolerability feasibility applicability validity robustness
    performance potential origin existence emergence occurrence onset concept notion idea family fraction
    proportion percentage magnitude strength choice history status benefit limitation advance prospect
    perspective usefulness suitability availability involvement establishment initiation completion adoption
    version category member"""
)
# Not a mention alone either ("dark matter model" is one), but "a model of X" does not stand for X.
ABSTRACT_NOUNS = parse_word_set(
    """model system approach method methodology framework scenario technique procedure scheme strategy tool
    platform setting setup analysis observation measurement experiment calculation computation estimate
    prediction evaluation assessment characterization identification interpretation description formulation
    construction implementation design extension generalization improvement reduction enhancement discovery
    detection search test hypothesis assumption theory mechanism process phenomenon parameter quantity
    function equation expression solution constraint limit regime region state structure component object
    sample dataset source signature candidate target probe trend pattern variation deviation discrepancy
    consistency connection interplay dependence correlation accuracy precision sensitivity efficiency
    uncertainty error quality size scale rate ratio period duration direction position location distribution
    formation evolution dynamics configuration outcome measure event baseline follow-up criterion concern
    benchmark foundation determination modification realization requirement task proposal vicinity sum sign
    subset paradigm validation integration complexity input fit match update relevance viability exploration
    formalism bound explanation definition demonstration verification estimation quantification expectation
    argument alternative similarity inconsistency alteration indicator determinant contributor reliance
    innovation average superiority responsibility tendency difficulty obstacle option"""
)

GENERIC_NOUNS = NON_TERM_NOUNS | TRANSPARENT_NOUNS | ABSTRACT_NOUNS

# A mention alone, but not as a part of a longer term: "edge state" is not about edges.
BROAD_NOUNS = parse_word_set(
    """density simulation trial signal response activity field phase mode line body edge center core surface
    layer network control index score program service management production interaction transition energy
    mass power length profile element unit site space flow correction formula law principle device material
    product window path channel band gap wall rule support care patient disease disorder syndrome symptom
    treatment therapy cell"""
)
