"""Cues of hedging and investigation. Keys (lemmas, American spelling), unless marked inflected."""

from facetry.text.word_lists import parse_word_set

# Auxiliaries and adverbs (inflected) that mark the word that they modify as uncertain.
HEDGE_MODIFIERS = parse_word_set(
    """may might could would should will possibly probably perhaps potentially presumably likely apparently
    plausibly putatively conceivably arguably seemingly supposedly tentatively maybe hypothetically"""
)
# Adjectives that do the same for a noun: "a possible cause of Y".
HEDGE_ADJECTIVES = parse_word_set(
    """possible potential putative probable likely plausible presumed suspected proposed hypothetical
    hypothesized apparent tentative alleged purported supposed suggested postulated claimed"""
)
# Their complement is uncertain: "suggests that", "is thought to", "has the potential to".
HEDGE_GOVERNORS = parse_word_set(
    """seem appear suggest imply speculate propose postulate suspect suppose believe think expect presume
    conjecture claim argue anticipate predict hint suggestion suggestive speculation possible probable
    likely unlikely plausible conceivable potential promise promising proposal belief view notion concern
    indication consider invoke hope"""
)
# Their complement clause is a question, a hypothesis or an aim.
HYPOTHESIS_GOVERNORS = parse_word_set(
    """hypothesize hypothesis assume assumption possibility idea question ask test aim seek attempt try
    intend plan objective goal purpose investigate examine explore study assess evaluate determine unclear
    unknown uncertain scenario case condition requirement myth misconception"""
)
# Their object need not exist: "the search for X", "the possibility of X".
EXISTENCE_GOVERNORS = parse_word_set(
    """search look hunt possibility hypothesis hypothesize assume assumption prospect constraint constrain
    limit bound sensitivity feasibility detectability forecast"""
)
# Their object is the topic of a study, of which nothing is asserted yet.
TOPIC_GOVERNORS = parse_word_set(
    """study investigate examine analyze explore assess evaluate determine compare test review discuss
    consider address revisit summarize clarify elucidate understand focus estimate quantify investigation
    evaluation assessment comparison trial question debate controversy"""
)
# Their complement is a finding, also in a sentence that states an aim or a method.
FINDING_GOVERNORS = parse_word_set(
    """show find demonstrate reveal observe confirm establish report detect identify discover prove conclude
    indicate note see uncover verify document support highlight evidence observation discovery finding fact
    suggest"""
)
# Their infinitive is as certain as they are, and shares their negation. Any other states a purpose.
IMPLICATIVE_GOVERNORS = parse_word_set(
    """show find demonstrate prove report observe know confirm able ability capable capacity allow enable
    permit help cause lead force serve act function tend continue begin start manage suffice sufficient
    enough use approve license indicate recommend be turn combine cooperate interact make"""
)
# Their negation denies their complement clause: "no evidence that". That of any other leaves it open.
DENIAL_GOVERNORS = parse_word_set("evidence find support suggest indicate indication show appear seem likely")
# Inflected words that mark a main clause as a result, even where its move was taken for a method.
RESULT_WORDS = parse_word_set("significantly inversely positively associated")
# Conjunctions that make their clause a question or a condition.
QUESTION_MARKERS = parse_word_set("whether if unless assuming provided")
QUESTION_WORDS = parse_word_set("how what why")
# Conjunctions whose clause is asserted, whatever the main clause says.
INDEPENDENT_MARKERS = parse_word_set("although though because since while whereas as whilst")
# Nouns whose relative clause states an assumption: "a model in which X decays".
SCENARIO_NOUNS = parse_word_set("model scenario case framework theory setup situation picture possibility")

# Words that restrict a negation, so that it denies nothing as a whole: "does not fully explain".
PARTIAL_NEGATION_WORDS = parse_word_set(
    """fully completely entirely always necessarily solely simply yet well directly further alone totally
    exclusively adequately sufficiently easily usually often currently previously independently should must
    may might will much longer even itself uniquely strongly"""
)
# Any other adverb beside a negated verb restricts it too.
WHOLE_NEGATION_ADVERBS = parse_word_set(
    """significantly statistically appreciably measurably substantially materially markedly noticeably
    greatly generally clearly actually similarly"""
)
# Inflected words that restrict a negation anywhere in its clause: "when given late", "adversely affect".
CONDITION_MARKERS = parse_word_set("when if unless once until except alone adversely negatively only")
CLAUSE_BOUNDARIES = parse_word_set("; but whereas although while suggesting indicating")
# Adverbs that leave too little of their verb for a statement.
WEAKENING_ADVERBS = parse_word_set("rarely seldom hardly scarcely barely poorly minimally negligibly")
# After "not" they add to a statement: "not only X but also Y".
ADDITIVE_WORDS = parse_word_set("only just merely")
# Adjectives that assert the relation that their noun names: "a significant association between X and Y".
FACTIVE_ADJECTIVES = parse_word_set(
    """significant strong inverse positive negative known well-known established well-established proven
    observed close clear robust crucial critical key essential important"""
)
# They negate a noun such as "effect": "had little effect on Y".
MINIMAL_WORDS = parse_word_set("little negligible insignificant nonsignificant non-significant")
# Adjectives that leave a denial whole: "no significant effect".
DEGREE_ADJECTIVES = MINIMAL_WORDS | parse_word_set(
    """significant statistically clear apparent appreciable detectable measurable noticeable overall evident
    substantial obvious discernible meaningful clinically"""
)
