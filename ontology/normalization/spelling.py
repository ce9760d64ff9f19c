"""Converting lower-case English words to the singular and to American spelling."""

import re

INVARIANT_NOUNS = frozenset(
    """aids alias always ards arpes ascites atlas bayes bias biceps canvas caries chaos christmas cmos
    cms cosmos diabetes does dynamics eels erysipelas ethos exafs facies faeces feces forceps gibbs
    herpes higgs hyades james jeans lens mars measles mems menses mers mumps news nmos pancreas pcos
    perhaps pleiades pmos prediabetes pubes quadriceps rabies reynolds rickets sars scabies series sers
    shingles sometimes species stokes subspecies tabes talipes texas towards triceps whereas xanes
    asbestos bathos kudos pathos rhinoceros thermos madras sassafras psoas meninges fauces lues sordes
    aedes anopheles ixodes pyogenes monocytogenes aerogenes acnes elegans albicans mutans neoformans
    infestans radiodurans sapiens perfringens tumefaciens fluorescens marcescens""".split()  # noqa: SIM905
)
# Genera and organophosphates: "Streptomyces", "Bacteroides", "Pseudomonas", "chlorpyrifos".
INVARIANT_ENDINGS = ("myces", "oides", "monas", "ifos", "ofos", "phos", "rvos", "nfos")
# Fields of study. Other words in -ics are plurals: "antibiotics", "characteristics".
DISCIPLINE_PATTERN = re.compile(
    r".*(?:physics|dynamics|mechanics|optics|acoustics|statistics|matics|onics|omics|genetics|kinetics|statics"
    r"|ethics|politics|robotics|fluidics|iatrics|stetrics|paedics|pedics|linguistics|metrics)(?<!harmonics)"
    r"(?<!^metrics)(?<!aromatics)(?<!nematics)|kinematics|therapeutics"
)
IRREGULAR_FORMS = dict(
    pair.split(":")
    for pair in """algae:alga alveoli:alveolus annuli:annulus antennae:antenna apices:apex
    appendices:appendix atria:atrium axes:axis
    avalanches:avalanche bacilli:bacillus bacteria:bacterium bronchi:bronchus
    buses:bus calculi:calculus calories:calorie calves:calf children:child cilia:cilium
    continua:continuum corpora:corpus cortices:cortex crises:crisis criteria:criterion emboli:embolus
    equilibria:equilibrium extrema:extremum feet:foot foci:focus fungi:fungus ganglia:ganglion gases:gas
    genera:genus glomeruli:glomerulus gyri:gyrus halves:half helices:helix indices:index leaves:leaf
    lenses:lens lice:louse lives:life loci:locus matrices:matrix maxima:maximum men:man mice:mouse
    minima:minimum mitochondria:mitochondrion moduli:modulus momenta:momentum movies:movie
    mycobacteria:mycobacterium nevi:nevus nuclei:nucleus nucleoli:nucleolus ova:ovum
    phenomena:phenomenon quanta:quantum quarkonia:quarkonium radii:radius sera:serum shelves:shelf
    simplices:simplex sne:sn spectra:spectrum stimuli:stimulus strata:stratum teeth:tooth testes:testis
    thrombi:thrombus tori:torus vacua:vacuum varices:varix vertices:vertex villi:villus viscera:viscus
    vortices:vortex wives:wife women:woman biases:bias atlases:atlas aliases:alias metastases:metastasis
    faeces:feces grey:gray programme:program aluminium:aluminum caesium:cesium disc:disk ageing:aging
    analogue:analog catalogue:catalog homologue:homolog defence:defense licence:license mould:mold
    artefact:artifact manoeuvre:maneuver diarrhoea:diarrhea""".split()  # noqa: SIM905
)
# (ending, replacement). The first ending that matches is replaced.
PLURAL_ENDINGS = [
    (re.compile(ending), replacement)
    for ending, replacement in [
        (r"(?<=..)ies$", "y"),
        (r"(ss|sh|x|zz|tch|[^ai]ch|[eo]ach|wich)es$", r"\1"),
        (r"(vir|sin|fet|foet|stat|cens|foc|plex|bol|apparat|uter|thromb|radi|nucle)uses$", r"\1us"),
        (r"(ly|the|gno|[^e]no|ycho|uro|ero|mbo|cro|bro|ido|alo|ato|yco|tio|ulo|yto|lia|pare)ses$", r"\1sis"),
        (r"(hal|ech|volcan|tomat|potat|mosquit|vet|zer|tornad|her)oes$", r"\1o"),
        (r"(ul|ov|on|ebr|ell|rv|un|in|ist|up)ae$", r"\1a"),
        (r"(?<![siu])s$", ""),
    ]
]
AMERICAN_REPLACEMENTS = {
    r"(col|behavi|tum|flav|vap|neighb|lab|fav|harb|hum|od|rig|vig|hon|endeav)our": r"\1or",
    r"(cent|met|lit|fib|tit|calib|theat|goit)re$": r"\1er",
    r"(\w{2}(?:al|ar|an|on|im|om|er|or|il|ic|it|et|at|id|od|es|as|ol|en|in|ys|nt|gn|iv|ym|os|ur))"
    r"is(e|ed|er|ing|able|ation|ational)$": r"\1iz\2",
    r"^ionis(?=[aei])": "ioniz",
    r"(anal|catal|paral|hydrol|dial)ys(e|ed|er|ing)$": r"\1yz\2",
    r"(model|label|signal|tunnel|channel|travel|cancel|fuel|level|counsel)l(ed|ing)$": r"\1\2",
    r"ae(?=m[aioro]|diat|dic|sthe|tiol|col|sar|cal|ol|ochrom)": "e",
    r"(^|[^pd]|hyp|ap)(?<!gastr)(?<!trache)(?<!phyt)oe(?=dem|sophag|str[oau]|liac|tal$|tus$|a$|ic$)": r"\1e",
    r"sulph": "sulf",
}
BRITISH_SPELLINGS = [(re.compile(british), american) for british, american in AMERICAN_REPLACEMENTS.items()]
# A cheap test: each of those spellings has one of these.
BRITISH_LETTERS_PATTERN = re.compile(r"our|re$|[iy]s[aei]|ll(?:ed|ing)$|[ao]e|sulph")
ALWAYS_ISE_PATTERN = re.compile(
    r"(?:prom|surpr|exerc|prec|conc|advert|expert|pract|parad|prem|treat|super|sunr)is"
)


def singularize_word(word: str) -> str:
    """Return the singular of `word`, or its entry in `IRREGULAR_FORMS`, which also has spelling variants."""
    if word in IRREGULAR_FORMS:
        return IRREGULAR_FORMS[word]
    # Three letters are more often an acronym (CNS, XPS) or a singular (gas) than a plural.
    if len(word) < 4 or word[-1] not in "se" or word in INVARIANT_NOUNS:
        return word
    if word.endswith(INVARIANT_ENDINGS) or DISCIPLINE_PATTERN.fullmatch(word):
        return word
    for ending, replacement in PLURAL_ENDINGS:
        singular, replacement_count = ending.subn(replacement, word)
        if replacement_count:
            return singular
    return word


def convert_to_american(word: str) -> str:
    """Return the American spelling of `word`: "tumour" gives "tumor"."""
    if not BRITISH_LETTERS_PATTERN.search(word) or ALWAYS_ISE_PATTERN.search(word):
        return word
    for british, replacement in BRITISH_SPELLINGS:
        word = british.sub(replacement, word)
    return word
