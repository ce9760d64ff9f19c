"""The nouns that decide what an argument counts under. Singular, lower case and American spelling."""

from facetry.text.generic_nouns import BROAD_NOUNS, GENERIC_NOUNS
from facetry.text.word_lists import parse_word_set
from ontology.drug_forms import DOSAGE_FORMS


def _parse_phrase_set(text: str) -> frozenset[str]:
    """Return the comma-separated phrases of `text`."""
    return frozenset(phrase.strip() for phrase in text.split(","))


# A term with one of these heads names who was studied, or how, and not a topic.
STUDY_HEADS = parse_word_set(
    """patient subject participant volunteer individual people person woman man male female child adult
    adolescent infant boy girl elderly human outpatient inpatient sufferer user responder recipient physician
    clinician investigator researcher placebo arm trial study endpoint outcome review questionnaire visit
    baseline enrollment randomization cohort"""
)
# After a disease, these name those who have it.
POPULATION_HEADS = parse_word_set("patient subject sufferer child adult woman man outpatient inpatient")
# One of each names a part of a trial: "therapy group", "treatment period".
TRIAL_MODIFIERS = parse_word_set("clinical control dose drug intervention placebo study therapy treatment")
TRIAL_HEADS = parse_word_set("dose effect efficacy group option period regimen response therapy treatment")
STUDY_TERMS = _parse_phrase_set(
    """cause of death, common adverse event, dependent variable, mean change, active treatment,
    acute treatment, adverse effect, adverse event, adverse reaction, age group, clinical practice,
    confidence interval, data set, degree of freedom, double blind method,
    drug related side effect and adverse reaction, end point, experimental data, follow up,
    general population, hazard ratio, meta analysis, observational data, odd ratio, odds ratio,
    order of magnitude, outcome measure, parameter space, placebo group, primary end point,
    primary outcome measure, relative risk, risk factor, secondary end point, secondary outcome measure,
    side effect, significant difference, statistical significance, study group, united state,
    washout period"""
)
# Too general to be an argument or a shared term on their own, unlike "gravitational wave".
GENERAL_NOUNS = (
    GENERIC_NOUNS
    | BROAD_NOUNS
    | DOSAGE_FORMS
    | parse_word_set(
        """abnormality acid action administration agent agonist algorithm amplitude architecture array
        attack biomarker boundary catalog cause code complication compound concentration context cost
        coupling degree detector diagnosis distance distinction domain dosage dose drug emission
        environment era esa etiology exposure feedback force frequency gene generation geometry health
        hospital illness image impairment ingredient inhibition instrument intake intervention loss matter
        mediator medication medicine mission modeling momentum motion nasa observable observatory
        operation orientation particle pathway peak phenomenology physics pipeline population pressure
        prevention probability probing process progression protein protocol proxy radius regimen relief
        resolution run scatter age decline deficit injury inhibitor lesion marker molecule mutation
        pathology receptor variant shape spectrum speed stability statistics substance supplementation
        survey target technology telescope temperature timescale tracer variability variable velocity wave
        wavelength"""
    )
)

# These are answers only under their question: the tools of every study, and drugs named after their use.
TRIVIAL_ANSWERS = _parse_phrase_set(
    """analgesic, antibacterial agent, antidepressive agent, antihypertensive agent,
    antihypertensive treatment, antihypertensive therapy, antipsychotic agent, artificial neural network,
    bayesian analysis, bayesian inference, diet, bayesian method, combination therapy, cosmology,
    deep learning, drug therapy, ground based detector, hypoglycemic agent, imaging, interferometer,
    machine learning, markov chain monte carlo, monotherapy, monte carlo method, numerical simulation,
    photometry, space telescope, spectral analysis, spectroscopy, star"""
)

# Every disease causes these.
BURDEN_TERMS = _parse_phrase_set(
    """burden, death, disability, economic burden, health care cost, morbidity, mortality, quality of life,
    health related quality of life, public health"""
)

# Before a name, these leave it the same answer: "oral sumatriptan", "observed dark matter".
NEUTRAL_MODIFIERS = parse_word_set(
    """adequate effective satisfactory superior
    additional alternative available better certain common corresponding current daily different
    distinct dramatic efficient essential established excellent existing frequent fundamental future
    good ideal important inhaled intramuscular intranasal intravenous key known leading main major many marked
    measured multiple new newer novel observed oral other particular popular possible potent powerful
    present previous promising proposed recent relevant remarkable resulting robust safe same several
    significant similar simple specific subcutaneous substantial such suitable topical traditional typical
    underlying unique upcoming useful various viable"""
)

# Before a dosage form, these give its route or its release: "nasal spray", "extended release tablet".
DOSAGE_FORM_MODIFIERS = parse_word_set(
    """bolus buccal chewable coated depot disintegrating dose effervescent epidural eye inhaled intramuscular
    intranasal intrathecal intravenous nasal ophthalmic oral rectal release skin subcutaneous sublingual
    topical transdermal vaginal"""
)
# These count only before such a modifier: "slow release tablet", but not "slow injection".
DOSAGE_FORM_QUALIFIERS = DOSAGE_FORM_MODIFIERS | parse_word_set(
    "continuous controlled enteric extended immediate metered orally slow sustained"
)
# After such a modifier, these are dosage forms too: "oral solution", but not "exact solution".
MODIFIED_DOSAGE_FORMS = DOSAGE_FORMS | parse_word_set(
    "aerosol formulation inhaler powder preparation solution wafer"
)

# As an argument, "X data" or "use of X" says the same as X.
PROXY_HEADS = DOSAGE_FORMS | parse_word_set(
    """administration arm attack candidate case collaboration concentration consumption data dataset datum
    development dosage dose effect episode event experiment exposure group incidence intake level
    measurement mechanism mission observation occurrence onset particle presence pretreatment prevalence
    prophylaxis regimen risk sample score severity status supplement supplementation symptom use"""
)
THERAPY_HEADS = parse_word_set(
    "drug medication monotherapy pretreatment prophylaxis regimen therapy treatment"
)
# What a thing does, so that "X annihilation produces Y" also answers what X produces.
PROCESS_HEADS = parse_word_set(
    """accretion activity annihilation burst coalescence collapse collision decay emission evaporation
    explosion feedback flare fluctuation interaction irradiation jet merger mixing model oscillation
    outburst outflow radiation scattering scenario signal simulation spectroscopy spectrum survey theory
    wind"""
)
# What is known about a thing, so that "X constrains Y mass" also answers what constrains Y.
PROPERTY_HEADS = PROCESS_HEADS | parse_word_set(
    """background behavior charge conductivity constant content count curve decline excess flux gap growth
    hierarchy history lifetime mass moment morbidity mortality nature number origin parameter physics
    polarization population profile property radius rate ratio recurrence response section sector signature
    size spin state strength survival temperature transport velocity"""
)
PROPERTY_SUFFIXES = ("tion", "sion", "ity", "ance", "ence", "ics", "ture", "ness", "ling")

# After a term, these name something else, which is no aspect of it: "insulin receptor", "quasar host".
OTHER_ENTITY_HEADS = STUDY_HEADS | parse_word_set(
    "agonist analog antagonist antibody blocker companion host inhibitor mimic receptor vaccine"
)

# With one of these words, a term can mean less of the concept in it: "low vitamin D", "insulin resistance".
POLARITY_WORDS = parse_word_set(
    """abnormal absence anti blockade breaking cessation decreased defective deficiency deficient deficit
    deletion depletion deprivation diminished discontinuation dysfunction elimination eradication free
    impaired inadequate inhibition insufficiency insufficient intolerance knockout lack less like loss low
    lower lowering negative no non poor prevention reduced reduction removal resistance restriction
    suppression violation withdrawal without"""
)

# "The role of X" is no aspect of X.
VAGUE_ASPECTS = parse_word_set(
    """benefit case context discovery effect emergence enhancement evidence existence group impact importance
    influence interplay nature presence role system type use"""
)

# What every paper does with its topic.
GENERIC_ACTIONS = _parse_phrase_set(
    """address, adopt, analyze, ask, assess, assign, choose, clarify, collect, comment on, concentrate on,
    conduct, consider, demonstrate, describe, determine, discuss, elucidate, emphasize, employ, enrol,
    enroll, evaluate, examine, exclude, explore, find, focus on, give, have, highlight, illustrate,
    include, introduce, investigate, look at, obtain, offer, outline, perform, present, provide, randomize,
    recruit, report, report on, review, revisit, select, show, study, summarize, survey, take, understand,
    undertake, utilize"""
)
