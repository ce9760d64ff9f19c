"""The scope of negation, hedging and investigation in a dependency tree.

A cue opens a scope at the word that it modifies or governs. Dependents inherit the scope, except those that
the sentence asserts on their own: an apposition, a clause with "although", a coordinated full clause.
"""

from collections.abc import Callable
from typing import NamedTuple

from facetry.text.negation import NEGATIVE_IMPLICATIVES
from indexer.annotate.relations import cues, word_lists
from indexer.annotate.relations.clause_negation import (
    COMPLEMENT_DEPS,
    SUBJECT_DEPS,
    NegationAnalyzer,
    find_governor,
    is_complement_clause,
    is_infinitive,
)
from indexer.annotate.relations.noun_negation import has_negative_determiner, is_contrasted
from indexer.annotate.syntax.tree import DependencyTree

# A scope is a set of these bits. They are plain integers, because every token combines them.
_HEDGE = 1
_QUESTION = 2  # a question or a hypothesis: even what its phrases presuppose is open
_TOPIC = 4  # an aim or a method: its clauses are open, and what its phrases presuppose is not
_DENIAL = 8  # inside a negated clause, but not itself negated
_PURPOSE_GOVERNORS = word_lists.EFFICACY_NOUNS | {"aim", "direct", "target"}
_MODIFIER_CUES = cues.HEDGE_MODIFIERS | cues.HEDGE_ADJECTIVES | cues.QUESTION_MARKERS | cues.QUESTION_WORDS
_GOVERNORS = cues.EXISTENCE_GOVERNORS | cues.TOPIC_GOVERNORS | cues.HEDGE_GOVERNORS | cues.FINDING_GOVERNORS
_NON_FINDING_MOVES = ("objective", "method")


class Modality(NamedTuple):
    """How a sentence commits to a relation."""

    is_negated: bool = False
    is_hedged: bool = False
    is_investigated: bool = False
    is_qualified: bool = False  # it holds only with a restriction that its triple lacks
    is_comparison: bool = False


class ModalityAnalyzer:
    """Infers the modality of the tokens of `tree`, a clause of a sentence with the given `move`."""

    def __init__(self, tree: DependencyTree, get_lemma: Callable[[int], str], move: str | None) -> None:
        self.tree, self._get_lemma, self._move = tree, get_lemma, move
        self._scopes: dict[int, tuple[int, int]] = {}
        self.negation = NegationAnalyzer(tree, get_lemma)
        self._has_modifier_cues = not _MODIFIER_CUES.isdisjoint(tree.words)

    def infer_clause_modality(self, verb: int) -> Modality:
        """Return the modality of the clause that `verb`, or a predicative adjective, heads."""
        tree, (inherited_scope, own_scope) = self.tree, self._get_scopes(verb)
        scope = inherited_scope | own_scope
        if not self.negation.is_negated(verb):
            is_weak = any(tree.words[child] in cues.WEAKENING_ADVERBS for child in tree.children[verb])
            is_investigated = bool(scope & (_QUESTION | _TOPIC | _DENIAL))
            return Modality(False, is_weak or bool(scope & _HEDGE), is_investigated, is_qualified=is_weak)
        other_words = tree.words if tree.deps[verb] == "pcomp" else tree.words[verb + 1 :]
        return Modality(
            is_negated=True,
            is_hedged=bool(scope & _HEDGE),
            is_investigated=bool(scope & (_QUESTION | _TOPIC)),
            is_qualified=self._has_limiting_modifier(verb) or self._is_restrictive(verb),
            is_comparison=not word_lists.COMPARISON_WORDS.isdisjoint(other_words)
            and word_lists.CONTROL_NOUNS.isdisjoint(other_words),
        )

    def _has_limiting_modifier(self, verb: int) -> bool:
        """Return True if a modifier limits the negation of `verb`: "may not", "does not fully explain"."""
        tree = self.tree
        heads = [verb, tree.heads[verb]] if tree.deps[verb] in ("acomp", "xcomp") else [verb]
        words = {tree.words[child] for head in heads for child in tree.children[head]}
        adverbs = {word for word in (tree.get_word(verb - 1), tree.get_word(verb + 1)) if word.endswith("ly")}
        return bool(words & cues.PARTIAL_NEGATION_WORDS or adverbs - cues.WHOLE_NEGATION_ADVERBS)

    def _is_restrictive(self, verb: int) -> bool:
        """Return True if the clause of `verb` selects a part of its noun: "migraine not due to X"."""
        tree = self.tree
        return tree.deps[verb] in ("acl", "relcl", "amod") and "," not in tree.words[tree.heads[verb] : verb]

    def infer_presupposed_modality(self, noun: int) -> Modality:
        """Return the modality of a relation that the phrase of `noun` presupposes: "X-induced Y"."""
        inherited_scope, own_scope = self._get_scopes(noun)
        scope = inherited_scope | own_scope
        return Modality(False, bool(scope & _HEDGE), bool(scope & (_QUESTION | _DENIAL)))

    def infer_method_modality(self, verb: int) -> Modality:
        """Return the modality of what `verb` says of its instrument. Only the past tense marks a method."""
        modality, tree, root = self.infer_clause_modality(verb), self.tree, verb
        while tree.heads[root] >= 0:
            root = tree.heads[root]
        if any(tree.tags[token] == "VBD" for token in (root, *tree.children[root])):
            return modality
        return modality._replace(is_investigated=self.infer_presupposed_modality(verb).is_investigated)

    def apply_noun_cues(self, modality: Modality, noun: int) -> Modality:
        """Return `modality` with the cues of a `noun` that is a part of the predicate: "has no effect on"."""
        words, start = self.tree.words, self.tree.noun_phrases.get(noun, (noun,))[0]
        is_negated = not cues.MINIMAL_WORDS.isdisjoint(words[max(start - 1, 0) : noun]) or (
            self.negation.has_cues
            and (has_negative_determiner(self.tree, noun) or is_contrasted(self.tree, noun))
        )
        if not (is_negated or modality.is_negated or self.has_hedge_adjective(noun)):
            return modality
        # "No adverse effect on Y" leaves other effects open.
        is_restricted = any(word not in cues.DEGREE_ADJECTIVES for word in words[start:noun])
        return modality._replace(
            is_negated=modality.is_negated or is_negated,
            is_hedged=modality.is_hedged or self.has_hedge_adjective(noun),
            is_qualified=modality.is_qualified or (is_restricted and (is_negated or modality.is_negated)),
        )

    def has_hedge_adjective(self, noun: int) -> bool:
        """Return True if an adjective marks `noun` as uncertain: "a possible cause"."""
        phrase = self.tree.noun_phrases.get(noun) if self._has_modifier_cues else None
        return phrase is not None and not cues.HEDGE_ADJECTIVES.isdisjoint(
            self.tree.words[phrase.start : noun]
        )

    def has_scope(self, token: int) -> bool:
        """Return True if `token` lies in the scope of any cue."""
        return self._get_scopes(token) != (0, 0)

    def is_topic(self, token: int) -> bool:
        """Return True if `token` is a part of an aim or a method."""
        return bool(self._get_scopes(token)[0] & _TOPIC)

    def infer_nominal_modality(self, noun: int) -> Modality:
        """Return the modality of the relation that `noun` names: "the effect of X on Y".

        It is only investigated, unless its clause reports it: "we found no effect of X on Y".
        """
        tree, inherited_scope = self.tree, self._get_scopes(noun)[0]
        modality = self.apply_noun_cues(Modality(is_hedged=bool(inherited_scope & _HEDGE)), noun)
        if (verb := self._find_reporting_verb(noun)) is not None:
            if self.negation.is_negated(verb) and self.negation.is_open_question(verb):
                return Modality(is_investigated=True)  # "the effect has not been established"
            return Modality(*map(max, modality, self.infer_clause_modality(verb), strict=True))
        is_factive = modality.is_negated or (
            not inherited_scope & _DENIAL
            and any(tree.words[token] in cues.FACTIVE_ADJECTIVES for token in tree.noun_phrases[noun])
        )
        return modality._replace(
            is_investigated=bool(inherited_scope & (_QUESTION | _TOPIC)) or not is_factive
        )

    def _find_reporting_verb(self, noun: int) -> int | None:
        """Return the verb that says that what `noun` names exists: "we found X", "there is evidence of X"."""
        tree = self.tree
        head, dep = tree.heads[noun], tree.deps[noun]
        if dep == "pobj" and tree.heads[head] >= 0 and tree.get_word(tree.heads[head]) == "evidence":
            return self._find_reporting_verb(tree.heads[head])
        if dep == "attr":
            return head if tree.has_child(head, "expl") else None
        if dep == "nsubj":
            is_existential = self._get_lemma(head) == "exist" or any(
                tree.words[child] == "significant" for child in tree.children[head]
            )
            return head if is_existential else None
        return head if dep in ("dobj", "nsubjpass") and self._is_finding_word(head) else None

    def _is_finding_word(self, token: int) -> bool:
        """Return True if `token` reports a finding, unlike the infinitive in "the aim was to show that"."""
        return self._get_lemma(token) in cues.FINDING_GOVERNORS and not is_infinitive(self.tree, token)

    def _get_scopes(self, token: int) -> tuple[int, int]:
        """Return the scope that `token` inherits, and the scope that its own modifiers open."""
        if (scopes := self._scopes.get(token)) is None:
            own_scope = self._open_scope(token) if self._has_modifier_cues else 0
            scopes = self._scopes[token] = self._inherit_scope(token), own_scope
        return scopes

    def _open_scope(self, token: int) -> int:
        """Return the scope that the modifiers of `token` open: "may", "whether", "a possible"."""
        tree, scope = self.tree, 0
        words = tree.words
        if token in tree.noun_phrases:
            return _HEDGE if self.has_hedge_adjective(token) else 0
        for child in tree.children[token]:
            word = words[child]
            if word in cues.HEDGE_MODIFIERS:
                scope |= _HEDGE
            elif child < token and (word in cues.QUESTION_MARKERS or word in cues.QUESTION_WORDS):
                scope |= _QUESTION if word in cues.QUESTION_WORDS else _QUESTION | _HEDGE
            elif tree.deps[child] == "advcl" and any(
                words[marker] in ("if", "unless", "provided") for marker in tree.children[child]
            ):
                scope |= _HEDGE
        return scope

    def _infer_sentence_scope(self, verb: int) -> int:
        """Return the scope of the main clause that `verb` heads, from its punctuation and its move."""
        tree = self.tree
        if tree.words[-1] == "?":
            return _QUESTION
        if is_infinitive(tree, verb) or any(
            tree.words[subject] in word_lists.AIM_NOUNS for subject in tree.find_children(verb, "nsubj")
        ):
            return _TOPIC
        if self._move not in _NON_FINDING_MOVES:
            return 0
        # Under these headings, a clause in the present tense that is not about the authors gives background.
        clause = [verb, *tree.children[verb]]
        is_background = any(tree.tags[token] in ("VBZ", "VBP", "MD") for token in clause) and not any(
            tree.words[token] in word_lists.AUTHOR_PRONOUNS or tree.words[token] in word_lists.AUTHOR_NOUNS
            for token in clause
        )
        is_result = any(tree.words[token] in cues.RESULT_WORDS for token in clause)
        return 0 if is_background or is_result else _TOPIC

    def _inherit_scope(self, token: int) -> int:
        """Return the scope that the head of `token` passes on to it."""
        tree = self.tree
        head, dep, words = tree.heads[token], tree.deps[token], tree.words
        if head < 0:
            return self._infer_sentence_scope(token)
        inherited_scope, own_scope = self._get_scopes(head)
        if dep == "conj" and head in tree.noun_phrases:
            return inherited_scope
        if dep in ("pobj", "acomp"):
            return inherited_scope | own_scope
        if dep == "appos":
            return 0
        if dep == "conj":
            is_full_clause = tree.has_child(token, *SUBJECT_DEPS)
            if is_full_clause and tree.heads[head] < 0:
                return self._infer_sentence_scope(token)
            has_own_tense = (
                is_full_clause or tree.tags[token] in ("VBZ", "VBD") or tree.has_child(token, "aux")
            )
            return inherited_scope | (own_scope & _QUESTION if has_own_tense else own_scope)
        scope = inherited_scope | own_scope
        is_passive_subject = dep == "nsubjpass"
        if token < head and not is_passive_subject and head not in tree.noun_phrases:
            scope = inherited_scope | (own_scope & _QUESTION)
        elif (token > head or is_passive_subject) and self.negation.is_governor_negated(head):
            scope |= _DENIAL
        if dep in COMPLEMENT_DEPS or dep in ("parataxis", "pcomp"):
            return self._inherit_clause_scope(token, inherited_scope, scope)
        if dep == "nsubj":
            return scope | _TOPIC if self._has_open_predicate(head) else scope
        lemma = self._get_lemma(head)
        if lemma not in _GOVERNORS:
            return scope
        if lemma in cues.EXISTENCE_GOVERNORS and (dep != "prep" or words[token] in ("of", "for", "on", "to")):
            return scope | _QUESTION
        if lemma in cues.TOPIC_GOVERNORS:
            return scope | _TOPIC
        if lemma in cues.HEDGE_GOVERNORS and (token > head or is_passive_subject):
            return scope & ~_TOPIC | _HEDGE
        return scope & ~_TOPIC if self._is_finding_word(head) else scope

    def _has_open_predicate(self, verb: int) -> bool:
        """Return True if `verb` says that its subject is an open question: "remains unclear"."""
        return any(self.tree.words[child] in word_lists.OPEN_ADJECTIVES for child in self.tree.children[verb])

    def _inherit_clause_scope(self, verb: int, outer_scope: int, scope: int) -> int:
        """Return the scope of the clause of `verb`, whose head lies in `outer_scope` and opens `scope`."""
        tree = self.tree
        head, dep, words = tree.heads[verb], tree.deps[verb], tree.words
        if dep == "pcomp":  # "a drug for treating Y", "the efficacy of X in treating Y"
            is_purpose = (
                words[head] in ("for", "on") or self._get_lemma(tree.heads[head]) in _PURPOSE_GOVERNORS
            )
            return scope | _TOPIC if is_purpose and tree.tags[verb] == "VBG" else scope
        lemma, first_token = self._get_lemma(find_governor(tree, verb)), min([verb, *tree.children[verb]])
        if is_infinitive(tree, verb):
            if lemma in cues.HEDGE_GOVERNORS:
                return scope | _HEDGE
            is_implicative = lemma in cues.IMPLICATIVE_GOVERNORS or lemma in NEGATIVE_IMPLICATIVES
            return scope if is_implicative and verb > head else scope | _TOPIC
        if dep == "advcl":
            is_independent = words[first_token] in cues.INDEPENDENT_MARKERS or tree.get_word(verb - 1) == ","
            return outer_scope & ~_DENIAL if is_independent else scope
        if dep == "relcl" or (dep == "acl" and not tree.has_child(verb, "mark")):
            if (
                lemma in cues.SCENARIO_NOUNS
                and tree.has_child(verb, *SUBJECT_DEPS)
                and words[first_token] != "that"
            ):
                return scope | _QUESTION
            return scope & _QUESTION if tree.get_word(first_token - 1) == "," and dep == "relcl" else scope
        if dep != "xcomp" and not is_complement_clause(tree, verb):
            return outer_scope  # a clause before a semicolon
        if lemma in cues.HEDGE_GOVERNORS or lemma in ("exclude", "rule"):
            return scope & ~_TOPIC | _HEDGE
        if lemma in cues.HYPOTHESIS_GOVERNORS:
            return scope | _QUESTION
        if head in tree.noun_phrases and not word_lists.OPEN_ADJECTIVES.isdisjoint(
            words[max(head - 2, 0) : head]
        ):
            return scope | _QUESTION  # "there is insufficient evidence that"
        if any(words[child] in cues.HYPOTHESIS_GOVERNORS for child in tree.find_children(head, "attr")):
            return scope | _QUESTION  # "it is a myth that"
        return scope & ~_TOPIC if self._is_finding_word(head) else scope
