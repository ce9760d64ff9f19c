"""Word lists for term extraction. Lower case and American spelling, unless a list is case-sensitive."""

from facetry.text.word_lists import parse_word_map, parse_word_set

# Units of measurement, which are tokenized as numbers. Case-sensitive.
UNITS = parse_word_set(
    """% ‰
    eV meV keV MeV GeV TeV PeV EeV Hz mHz kHz MHz GHz THz nm μm µm um mm cm km fm pc kpc Mpc Gpc kg mg μg
    µg ug mcg ng pg ml mL dl dL μl mmol μmol nmol pmol mol mM μM nM ms μs ns ps fs ks h sec min hr hrs yr yrs
    Myr Gyr Myrs Gyrs kyr mK μK kPa MPa GPa mmHg mW kW MW GW mV kV mT mG μG kG mA dB mag dex deg arcsec arcmin
    mas erg ergs Jy mJy μJy fb pb nb ppm IU Gy Msun microM micrograms microg percent cent g/L g/l g/dl g/dL
    U/L m/s"""
)

# Never part of a term, whatever their tag.
NON_TERM_WORDS = parse_word_set(
    """et al al. etc etc. e.g. i.e. e.g i.e vs vs. versus cf. fig. figs. eq. such other others one ones many
    much more most less least few fewer several same own both either neither each all none whose herein
    something anything nothing everything someone anyone everyone itself themselves due able only via whereas
    respectively well half and/or cannot n't per following http https www"""
)

# Evaluative, quantifying and referring modifiers, left out of a key: "a new, detailed model" is "model".
NON_TERM_MODIFIERS = parse_word_set(
    """new novel recent present previous prior earlier latest future past existing available various
    different distinct diverse multiple numerous certain particular given additional further another
    respective corresponding aforementioned above so-called former latter usual typical main major key
    important interesting remarkable notable striking surprising unexpected intriguing promising attractive
    excellent good better best poor worse great greater greatest considerable substantial significant marked
    relevant appropriate suitable reasonable useful powerful possible likely plausible probable known
    well-known unknown unclear uncertain elusive necessary difficult proposed presented obtained resulting
    observed measured calculated predicted reported studied considered derived expected estimated inferred
    suggested selected identified detected detailed comprehensive extensive thorough careful brief
    preliminary simple unique clear obvious crucial essential similar comparable larger largest smaller
    smallest higher highest lowest stronger strongest weaker longer shorter increased decreased reduced
    improved enhanced elevated increasing decreasing overall entire whole actual precise accurate reliable
    efficient first second third last next consecutive subsequent underlying sufficient little wide broad
    specific unprecedented more most less much very relatively significantly extremely newly recently
    previously currently statistically"""
)

# They form a non-compositional name with the next word: a black hole is not a hole.
BINDING_ADJECTIVES = parse_word_set("black white brown dark red blue gray green big monte milky")

SURNAME_PARTICLES = parse_word_set("van der von")
# Head nouns of eponyms, which may include an adjective: "Fisher's exact test".
EPONYM_HEADS = parse_word_set(
    """test t-test coefficient law theorem principle equation rule formula function constant theory model
    method algorithm criterion inequality conjecture paradox disease syndrome lymphoma sarcoma neuropathy"""
)
# Their possessive marks possession, not an eponym: "Earth's magnetic field".
NON_EPONYM_POSSESSORS = parse_word_set(
    "earth sun moon mercury venus mars jupiter saturn uranus neptune pluto galaxy universe way"
)
# They follow the noun that they modify: "diabetes mellitus".
LATIN_EPITHETS = parse_word_set(
    "mellitus insipidus pectoris erythematosus nervosa vulgaris gravis aureus aeruginosa pylori"
)

# No phrase with one of these heads is a term: "in a dose-dependent manner".
ADVERBIAL_NOUNS = parse_word_set("manner fashion way purpose sense extent")

# Not a term when modified by adjectives only: "exact result", "urgent need".
DISCOURSE_NOUNS = parse_word_set(
    """result finding conclusion need aspect insight understanding question issue challenge opportunity
    interest progress effort goal aim reason fact possibility importance consideration"""
)

# A generic noun stays generic after one of these: "general framework".
GENERIC_ADJECTIVES = parse_word_set(
    """general theoretical numerical experimental analytical analytic physical current quantitative
    qualitative direct fundamental central common basic practical valuable rigorous robust large small high
    low"""
)

# The letter or number after them is part of the name: "vitamin D", "type 2".
NOUNS_WITH_DESIGNATOR = parse_word_set(
    """vitamin hepatitis influenza cyclosporin cyclosporine amphotericin mitomycin cytochrome kinase protein
    immunoglobulin apolipoprotein troponin cyclin coenzyme angiotensin prostaglandin interferon amyloid
    polymyxin penicillin concanavalin lyman"""
)
NUMBERED_NOUNS = parse_word_set("type subtype class grade stage interleukin chromosome trisomy cycle")

# The predicate of "X-induced Y". If it is one word, X is its subject; if it is several, Y is.
PREDICATE_BY_PARTICIPLE = parse_word_map(
    """induced: induce, evoked: evoke, provoked: provoke, triggered: trigger, driven: drive,
    mediated: mediate, stimulated: stimulate, activated: activate, generated: generate, dominated: dominate,
    regulated: regulate, powered: power, enhanced: enhance, associated: associated with, related: related to,
    linked: linked to, dependent: depend on, treated: treated with, resistant: resistant to,
    doped: doped with, infected: infected with"""
)

# With or without a hyphen, they form one modifier with the noun before them: "silicon based modules".
COMPOUNDING_PARTICIPLES = parse_word_set("based assisted guided aided weighted coated oriented")

# Adjectives that do the same where their hyphen is omitted: "a gluten free diet".
COMPOUNDING_ADJECTIVES = parse_word_set(
    "rich poor free dependent independent resistant sensitive deficient driven"
)

# After a number they measure the next noun, and are not part of its term: "a seven month period".
TIME_UNITS = parse_word_set("year month week day hour minute")

# They keep their capital at the start of a sentence and in a title. Case-sensitive.
PROPER_NAMES = parse_word_set(
    """Abelian Alzheimer Anderson Bayesian Bell Boltzmann Bose Brownian Carlo Casimir Chandra Compton Coulomb
    Crohn Dirac Doppler Earth Einstein Euclidean Euler Fermi Feynman Floquet Fourier Gaia Gaussian Hall
    Hamiltonian Hawking Heisenberg Higgs Hilbert Hodgkin Hubbard Hubble Huntington Ising Josephson Jupiter
    Kepler Kerr Kondo Lagrangian Landau Lorentz Majorana Markov Mars Maxwell Milky Monte Mott Newton
    Newtonian Parkinson Planck Poisson Raman Rashba Rydberg Saturn Schwarzschild Spitzer Stokes Sun Venus
    Weyl Wigner Yukawa"""
)
