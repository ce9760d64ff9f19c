"""Word lists for relation extraction. Keys (lemmas, singular, American spelling), unless marked inflected."""

from facetry.text.word_lists import parse_word_map, parse_word_set

# Subjects that stand for the authors.
AUTHOR_PRONOUNS = parse_word_set("we i")
AUTHOR_NOUNS = parse_word_set(
    """paper work study article letter review report author thesis talk note manuscript investigation
    research contribution chapter trial"""
)
# As subjects they do not stand for the object of their "of": "studies of X revealed Y".
STUDY_NOUNS = parse_word_set("study investigation research review report comparison trial")
AIM_NOUNS = parse_word_set("aim goal purpose objective")

# Verbs whose passive has the authors as its implied agent: "the mass is measured".
RESEARCH_VERBS = parse_word_set(
    """study investigate examine analyze measure calculate compute derive estimate evaluate assess determine
    discuss present propose simulate model observe detect obtain compare test explore review demonstrate
    characterize constrain fabricate synthesize prepare construct solve identify quantify monitor perform
    conduct employ apply use develop introduce describe report enroll enrol recruit randomize verify
    confirm"""
)
# Participles (inflected) whose implied agent is the authors even in a background sentence.
AUTHOR_AGENT_PARTICIPLES = parse_word_set(
    "studied investigated presented discussed reviewed examined analyzed analysed"
)
# Verbs that carry no information about their object if the authors are the subject.
UNINFORMATIVE_VERBS = parse_word_set(
    """be have do make give take get let see note conclude argue suggest believe thank say call include
    bridge fill pave shed open comprise involve contain reach"""
)
# Verbs that structure the text and state no relation: "according to X", "regarding X".
DISCOURSE_VERBS = parse_word_set("let say accord regard concern compare oppose age owe")
# Verbs that state no relation as participles ("following X", "given X"), but do in "X gives rise to Y".
PREPOSITIONAL_VERBS = parse_word_set("follow give")

# "We focus on X", "we search for X". After the authors' other verbs, a preposition starts an adjunct.
AUTHOR_VERB_PREPOSITIONS = frozenset(
    parse_word_map(
        """search: for, look: for, focus: on, concentrate: on, report: on, comment: on, deal: with,
        account: for, solve: for, test: for, correct: for, control: for, adjust: for, rely: on"""
    ).items()
)

# "We treated X with Y" relates X to Y.
PREDICATE_BY_PAIRING_VERB = parse_word_map(
    """treat: treated with, compare: compared with, associate: associated with, relate: related to,
    link: linked to, attribute: attributed to, convert: converted into, couple: coupled to,
    dope: doped with, combine: combined with, replace: replaced with, apply: applied to, expose: exposed to,
    map: mapped to, add: added to, transform: transformed into, divide: divided into, inject: injected into,
    incorporate: incorporated into, decompose: decomposed into, transfer: transferred to, coat: coated with,
    derive: derived from, extract: extracted from, infer: inferred from, isolate: isolated from,
    construct: constructed from, remove: removed from, separate: separated from, protect: protected from,
    distinguish: distinguished from, use: used as, identify: identified as, establish: established as,
    interpret: interpreted as, classify: classified as, define: defined as, correlate: correlate with"""
)

# With one of the two they say nothing: "we combined X".
BINARY_VERBS = parse_word_set(
    "treat combine relate link correlate associate replace separate distinguish couple"
)

# Verbs whose object can name a role of their subject: "X provides a probe of Y".
ROLE_VERBS = parse_word_set("be become remain represent constitute provide offer")
DISPLAY_VERBS = parse_word_set("have show demonstrate exhibit offer")
EFFICACY_NOUNS = parse_word_set("efficacy effectiveness")
EFFICACY_ADJECTIVES = parse_word_set(
    "effective efficacious ineffective superior better preferable useful beneficial helpful successful"
)
VERB_BY_EFFECT_ADJECTIVE = parse_word_map(
    """beneficial: benefit, favorable: benefit, favourable: benefit, protective: protect against,
    inhibitory: inhibit"""
)
# Verbs whose passive describes the arm of a study, unless it has one of GENERAL_STATEMENT_WORDS (inflected).
ADMINISTRATION_VERBS = parse_word_set(
    "treat give administer assign randomize allocate prescribe inject manage use"
)
GENERAL_STATEMENT_WORDS = parse_word_set(
    """is are be been successfully effectively commonly widely frequently often usually routinely
    increasingly"""
)
# Nouns that give their subject a role towards their complement or modifier: "a dark matter candidate".
PREPOSITION_BY_ROLE_NOUN = parse_word_map(
    """candidate: for, source: of, probe: of, origin: of, progenitor: of, cause: of, treatment: for,
    therapy: for, prophylaxis: for, predictor: of, tracer: of, constituent: of, explanation: for,
    drug: for, agent: for, option: for, medication: for, laboratory: for, trigger: for, driver: of,
    determinant: of, marker: of, complication: of, risk factor: for"""
)
MODIFIED_ROLE_NOUNS = parse_word_set("candidate source progenitor prophylaxis tracer drug medication")
# Verbs whose passive subject is the recipient: "rats were fed X".
DITRANSITIVE_VERBS = parse_word_set("give administer feed prescribe offer award grant assign")
# Participles (inflected) that comment on the clause before them.
COMMENT_PARTICIPLES = parse_word_set(
    """suggesting indicating implying confirming demonstrating highlighting revealing supporting reflecting
    showing underscoring"""
)
# Their passive subject is the means of their infinitive: "X was given to prevent Y".
MEANS_VERBS = parse_word_set("use give administer design develop employ apply prescribe propose invoke")
# Their subject is the object of their infinitive: "X is hard to detect".
TOUGH_ADJECTIVES = parse_word_set("hard difficult easy challenging impossible expensive")
# Nouns that are not the subject of their infinitive: "a refusal to undergo X".
MODAL_NOUNS = parse_word_set(
    """refusal decision failure ability inability tendency willingness desire intention right time way need
    opportunity attempt effort potential capacity capability possibility reason motivation reluctance
    unwillingness"""
)
# Verbs whose infinitive after a passive states the authors' purpose: "X was given to assess Y".
INQUIRY_VERBS = parse_word_set(
    """study investigate examine analyze explore assess evaluate determine compare test identify estimate
    measure characterize verify confirm quantify elucidate clarify check validate"""
)

# Verbs whose object is the subject of their infinitive: in "X allows Y to form Z", Y forms Z.
OBJECT_CONTROL_VERBS = parse_word_set(
    """allow enable cause force permit lead require help make drive induce ask tell urge persuade encourage
    invite instruct advise train prompt motivate"""
)
# With an infinitive they say nothing of their object alone: "causes X to form Y" does not cause X.
CAUSATIVE_VERBS = parse_word_set("allow enable cause force permit lead drive induce")
# Verbs of belief and report: "X believes Y to be Z" states nothing about X.
RAISING_TO_OBJECT_VERBS = parse_word_set(
    "believe consider find show expect declare assume suppose estimate predict"
)
# Verbs whose subject is not the subject of their gerund: "the options include raising X".
NON_CONTROL_VERBS = parse_word_set("include involve entail mean recommend suggest consider")
# Verbs that need their object complement: "brings X within reach", "leaves X unsolved".
RESULTATIVE_VERBS = parse_word_set("bring leave put render keep turn")
# Inflected words that make a negated clause a comparison, unless it names one of CONTROL_NOUNS.
COMPARISON_WORDS = parse_word_set("than versus vs vs. compared relative")
CONTROL_NOUNS = parse_word_set("placebo control controls vehicle sham baseline")
# Predicates that make their subject an open question.
OPEN_ADJECTIVES = parse_word_set(
    """unclear unknown uncertain controversial debated debatable inconclusive inconsistent conflicting
    elusive unproven unexplored undetermined limited scarce lacking sparse insufficient little weak"""
)
# Words beside a noun that restrict it to a part of what its term names.
RESTRICTIVE_WORDS = parse_word_set(
    """some all other such certain most many several these those this alone only additional further previous
    existing prior higher larger smaller same portion fraction part majority minority proportion subset
    absence lack without rather"""
)

# Nouns that resolve to the object of their "of": "the use of X causes Y" is about X.
LIGHT_NOUNS = parse_word_set(
    """use presence absence lack existence number amount variety range set series kind sort type class form
    pair couple lot majority part portion case example sample group subset total development occurrence
    onset appearance episode administration dose infusion injection intake ingestion addition application
    course result study investigation evidence sign history combination consumption pathogenesis
    pathophysiology etiology"""
)
# Nouns that resolve to their modifier: "X therapy causes Y" is about X.
LIGHT_HEADS = parse_word_set(
    """therapy treatment administration use exposure infusion injection intake ingestion monotherapy
    overdose pretreatment supplementation coadministration"""
)
# Modifiers that tell how a therapy is given, not what it is.
REGIMEN_WORDS = parse_word_set(
    "maintenance combination induction rescue salvage replacement first-line standard"
)
# With a predicate that starts with one of CLINICAL_PREDICATE_WORDS, "patients with Y" stands for Y.
PERSON_NOUNS = parse_word_set(
    "patient subject child woman man adult infant people person individual participant case"
)
CLINICAL_PREDICATE_WORDS = parse_word_set(
    """treat treated given administered effective efficacious useful beneficial safe used
    indicated respond benefit managed prevent study investigate"""
)
# Verbs whose object resolves to the object of its "of": "study the formation of Y" is about Y.
STUDY_VERBS = parse_word_set(
    """study investigate examine analyze explore discuss review consider characterize model simulate assess
    evaluate"""
)

# Nouns that become part of the predicate: "increase risk of", "play role in", "be cause of".
RELATIONAL_NOUNS = parse_word_set(
    """risk incidence role effect impact influence cause rise evidence candidate source treatment therapy
    complication consequence result part component predictor marker inhibitor antagonist agonist factor
    alternative probe insight light account advantage contribution frequency prevalence severity
    increase decrease reduction improvement change decline"""
)
RISK_NOUNS = parse_word_set("risk incidence prevalence odds likelihood hazard")
# Nouns that say how much there is of the object of their "of".
MEASURE_NOUNS = RISK_NOUNS | parse_word_set("frequency severity rate duration")
CHANGE_NOUNS = parse_word_set(
    "increase decrease reduction improvement change decline rise fall drop alteration difference"
)
# Nouns that do not resolve to the object of their "of": "limit the safety of Y" does not limit Y.
ASPECT_NOUNS = parse_word_set(
    """understanding knowledge performance safety efficacy effectiveness validity feasibility importance
    availability origin nature robustness choice need"""
)
# Without a noun modifier they need their prepositional phrase: "induce a shift in Y", "a platform for Y".
PREPOSITION_BY_DEPENDENT_NOUN = {
    noun: preposition
    for preposition, nouns in {
        "in": "shift variation alteration difference trend gain discrepancy flaw delay fluctuation",
        "to": """access resistance response transition approach solution resilience sensitivity adherence
        route""",
        "for": """framework platform basis paradigm tool method strategy technique mechanism foundation model
        potential preference target setting system resource sink""",
        "on": "dependence constraint limit bound information perspective",
    }.items()
    for noun in nouns.split()
}
# Verbs whose unmodified object becomes part of the predicate: "be signature of".
SUPPORT_VERBS = parse_word_set("be become remain have make take give play")
# A light verb and a nominalization are one verb: "place constraints on" is "constrain".
LIGHT_VERBS = parse_word_set(
    """have exert place put set impose provide give make perform obtain derive present conduct carry
    report"""
)
VERB_BY_NOMINALIZATION = {
    (noun, preposition): verb
    for entry, verb in parse_word_map(
        """effect on: affect, effect against: affect, impact on: affect, influence on: affect,
        constraint on: constrain, limit on: constrain, bound on: constrain, measurement of: measure,
        search for: search for, analysis of: analyze,
        study of: study, investigation of: investigate, calculation of: calculate,
        observation of: observe, simulation of: simulate, use of: use, comparison of: compare,
        estimate of: estimate, explanation for: explain, explanation of: explain, description of: describe,
        review of: review, overview of: review, detection of: detect, relief of: relieve,
        relief from: relieve, discovery of: discover, determination of: determine"""
    ).items()
    for noun, preposition in [entry.split()]
}

# The arguments of a nominalization: (preposition of the subject, predicate, preposition of the object).
# A subject preposition of "" selects the noun's modifier, as in "aspirin treatment of migraine".
NounFrame = tuple[str, str, str]
_VERB_BY_ACTION_NOUN = parse_word_map(
    """inhibition: inhibit, activation: activate, stimulation: stimulate, suppression: suppress,
    induction: induce, production: produce, generation: generate, formation: form, regulation: regulate,
    modulation: modulate, reduction: reduce, enhancement: enhance, absorption: absorb, emission: emit,
    excitation: excite, ionization: ionize,
    acceleration: accelerate, heating: heat, scattering: scatter, accretion: accrete, capture: capture,
    blockade: block, potentiation: potentiate, attenuation: attenuate, reversal: reverse, control: control,
    destruction: destroy, disruption: disrupt, creation: create, diagnosis: diagnose, uptake: take up,
    removal: remove, synthesis: synthesize, secretion: secrete, release: release, cleavage: cleave,
    phosphorylation: phosphorylate, degradation: degrade, oxidation: oxidize, hydrolysis: hydrolyze,
    invasion: invade, acquisition: acquire, replacement: replace"""
)


def _build_treatment_frames(verb: str) -> tuple[NounFrame, ...]:
    """Return the frames of a noun such as "treatment" or "prevention", with the predicate `verb`."""
    return (("with", verb, "of"), ("by", verb, "of"), ("", verb, "of"), ("", verb, "for"), ("", verb, "in"))


FRAMES_BY_NOUN: dict[str, tuple[NounFrame, ...]] = {
    **{noun: (("by", verb, "of"),) for noun, verb in _VERB_BY_ACTION_NOUN.items()},
    **dict.fromkeys(["treatment", "therapy", "management"], _build_treatment_frames("treat")),
    **dict.fromkeys(["prevention", "prophylaxis"], _build_treatment_frames("prevent")),
    **dict.fromkeys(["effect", "impact", "influence"], (("of", "affect", "on"), ("of", "affect", "upon"))),
    **dict.fromkeys(
        ["efficacy", "effectiveness"],
        tuple(("of", "effective in", preposition) for preposition in ("in", "for", "against")),
    ),
    **dict.fromkeys(
        ["risk", "incidence"],
        tuple((preposition, "carry risk of", "of") for preposition in ("with", "after", "from")),
    ),
    "role": (("of", "play role in", "in"),),
    "association": (("of", "associated with", "with"),),
    "correlation": (("of", "correlate with", "with"),),
    "interaction": (("of", "interact with", "with"),),
    "coupling": (("of", "couple to", "to"),),
    "dependence": (("of", "depend on", "on"),),
    "contribution": (("of", "contribute to", "to"),),
    "response": (("of", "respond to", "to"),),
    "decay": (("of", "decay into", "into"), ("of", "decay into", "to"), ("", "decay into", "into")),
    "annihilation": (("of", "annihilate into", "into"), ("", "annihilate into", "into")),
    "conversion": (("of", "convert into", "into"), ("of", "convert into", "to")),
    "origin": (("", "be origin of", "of"), ("", "be origin of", "for")),
    "interpretation": (("", "explain", "of"),),
    "explanation": (("", "explain", "of"), ("", "explain", "for")),
    "evidence": (("from", "support", "for"),),
}
# Their phrase presupposes its relation. That of any other noun in FRAMES_BY_NOUN only names it.
FACTIVE_NOUNS = parse_word_set("decay annihilation conversion evidence interaction coupling") | set(
    _VERB_BY_ACTION_NOUN
)
# "The association between X and Y".
PREDICATE_BY_RECIPROCAL_NOUN = parse_word_map(
    """association: associated with, relationship: related to, relation: related to, link: linked to,
    connection: related to, correlation: correlate with, interaction: interact with, coupling: couple to,
    interplay: interact with"""
)
# "X for the treatment of Y".
VERB_BY_PURPOSE_NOUN = parse_word_map(
    """treatment: treat, therapy: treat, management: treat, prevention: prevent, prophylaxis: prevent"""
)

# The prepositions that connect two terms, and the predicate of each connection.
CONNECTOR_BY_PREPOSITION = {
    **{
        word: word
        for word in parse_word_set(
            """in on at for with from to into between around near within through via by after during under
            against without inside across as versus"""
        )
    },
    **parse_word_map(
        "upon: on, following: after, including: such as, like: such as, vs: versus, vs.: versus"
    ),
}
# Heads of temporal adjuncts: "assessed during the inpatient period".
TIME_NOUNS = parse_word_set(
    "period interval time duration visit follow-up baseline session year month week day"
)
# Heads of adjuncts that give a setting or a dose: "effective in this trial", "for two weeks".
CIRCUMSTANCE_NOUNS = TIME_NOUNS | parse_word_set(
    "dose dosage study trial combination comparison addition term hour practice"
)
# With their preposition they start an adjunct, and do not stand for the object of their "of".
ADJUNCT_IDIOMS = frozenset(
    parse_word_map(
        """presence: in, absence: in, result: as, consequence: as, exception: with, terms: in, spite: in,
        case: in, means: by, view: in, light: in, sake: for"""
    ).items()
)
# As the objects of prepositions they leave a denial whole: "in this study", "compared with placebo".
NON_RESTRICTIVE_NOUNS = parse_word_set(
    """study trial analysis conclusion contrast addition summary fact hand result data placebo
    control baseline effect evidence adjustment work paper"""
)
# Verbs whose passive forms no triple with a time or a cohort: "measured in the control group".
PROCEDURE_VERBS = parse_word_set(
    """assess evaluate measure examine investigate study analyze determine perform conduct monitor record
    test classify compare collect recruit enroll enrol randomize screen interview include present
    demonstrate"""
)
COHORT_NOUNS = PERSON_NOUNS | parse_word_set("group arm cohort volunteer population sample control")
# Prepositions that start an adjunct, and never an argument of a verb.
ADJUNCT_PREPOSITIONS = parse_word_set(
    """despite unlike besides except given according compared regarding since until while including
    because due"""
)
