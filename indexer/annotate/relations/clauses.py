"""Analysis of a verb's clause: its subjects and objects, explicit or implied, and its voice."""

from collections.abc import Callable

from facetry.text.generic_nouns import ABSTRACT_NOUNS, GENERIC_NOUNS
from indexer.annotate.relations import word_lists
from indexer.annotate.relations.appositions import find_apposition_anchor, find_appositive_name
from indexer.annotate.relations.arguments import AUTHORS_TOKEN
from indexer.annotate.relations.modality import ModalityAnalyzer
from indexer.annotate.syntax.lemmas import LemmaTable
from indexer.annotate.syntax.tree import DependencyTree
from indexer.annotate.terms.keys import get_key

_RELATIVE_PRONOUNS = frozenset(["which", "that", "who"])
_SELF_REFERENCE_WORDS = frozenset(["this", "our", "present", "current"])
_THIRD_PERSON_POSSESSIVES = frozenset(["its", "their", "his", "her", "whose"])
_ANTECEDENT_TAGS_BY_PRONOUN = {"it": ("NN", "NNP"), "they": ("NNS", "NNPS"), "he": ("NNP",), "she": ("NNP",)}
_NON_REFERENT_NOUNS = GENERIC_NOUNS | word_lists.RELATIONAL_NOUNS
_SUBJECT_TAG_BY_VERB_FORM = {"VBZ": "NN", "was": "NN", "VBP": "NNS", "were": "NNS"}
_EXCLUSION_PHRASES = (["instead", "of"], ["rather", "than"])
_MAX_SUBJECT_DISTANCE = 30  # tokens
_MAX_CLAUSE_DEPTH = 6  # of clauses that inherit their subject from one another


class ClauseAnalyzer:
    """Resolves the arguments of the verbs of `tree`. A list of subjects holds tokens or `AUTHORS_TOKEN`."""

    def __init__(self, tree: DependencyTree, lemmatize_verb: Callable[[str], str], move: str | None) -> None:
        """`move` is that of the sentence. In the background, "X was measured" is not the authors' work."""
        self.tree, self.is_authors_work = tree, move != "background"
        self.get_lemma = LemmaTable(tree, lemmatize_verb).__getitem__
        self.modality_analyzer = ModalityAnalyzer(tree, self.get_lemma, move)

    def is_subject_in_range(self, subject: int, verb: int) -> bool:
        """Return True if `subject` is a child of `verb` or near it. A distant implied one is often wrong."""
        return abs(verb - subject) <= _MAX_SUBJECT_DISTANCE or self.tree.heads[subject] == verb

    def find_objects(self, verb: int) -> list[int]:
        """Return the direct objects or attributes of `verb`, with a relative pronoun resolved."""
        tree = self.tree
        objects = tree.find_children(verb, "dobj", "attr")
        if objects:
            is_relative = tree.deps[verb] == "relcl" and tree.words[objects[0]] in _RELATIVE_PRONOUNS
            return self._find_antecedent(verb) if is_relative else objects
        # In "we measure and model X", the object depends on the last verb only.
        conjunct = tree.find_child(verb, "conj")
        return self.find_objects(conjunct) if conjunct is not None and 0 < conjunct - verb <= 2 else []

    def find_subjects(self, verb: int, depth: int = 0) -> list[int]:
        """Return the explicit subject of `verb`, with a pronoun resolved, or else its implied subject."""
        tree = self.tree
        dep, head = tree.deps[verb], tree.heads[verb]
        for child in reversed(tree.children[verb]):
            if tree.deps[child] in ("nsubj", "nsubjpass"):
                if dep == "relcl" and tree.words[child] in _RELATIVE_PRONOUNS:
                    return self._find_antecedent(verb)
                if (
                    tree.words[child] in _ANTECEDENT_TAGS_BY_PRONOUN
                    and not tree.has_child(child, "conj")
                    and depth <= _MAX_CLAUSE_DEPTH
                ):
                    return self._resolve_pronoun(child, verb, depth)
                return (
                    [AUTHORS_TOKEN]
                    if self._is_author_reference(child)
                    else [find_appositive_name(tree, child) or child]
                )
        if head < 0 or depth > _MAX_CLAUSE_DEPTH:
            # Many structured abstracts start with "To assess X."
            return [AUTHORS_TOKEN] if verb == 1 and tree.words[0] == "to" else []
        if dep in ("acl", "relcl") and not tree.has_child(verb, "expl"):
            return self._find_adnominal_subjects(verb)
        return self._find_inherited_subjects(verb, depth)

    def _find_inherited_subjects(self, verb: int, depth: int) -> list[int]:
        """Return the subject that `verb`, which has none of its own, takes from the governing clause."""
        tree = self.tree
        dep, head = tree.deps[verb], tree.heads[verb]
        if (
            dep == "advcl"
            and tree.get_word(verb - 1) == ","
            and tree.tags[verb] == "VBG"
            and self.is_passive(head)
        ):
            return []  # "X was shown, resulting in Y" is the result of the whole clause
        if dep == "advcl" and tree.tags[verb] == "VBG" and tree.words[verb] != "using":
            # "X rose, suggesting Y" is said of the whole clause, and "in patients having Y" of the noun.
            is_comment = tree.get_word(verb - 1) == "," and tree.words[verb] in word_lists.COMMENT_PARTICIPLES
            if is_comment or verb - 1 in tree.noun_phrases:
                return []
        if tree.words[max(verb - 2, 0) : verb] in _EXCLUSION_PHRASES or tree.has_child(verb, "expl"):
            return []
        if dep == "pcomp":
            head = tree.heads[head]
            for noun in (head, *tree.find_children(head, "dobj")):
                if tree.words[noun] in word_lists.EFFICACY_NOUNS and tree.get_word(noun + 1) == "of":
                    return tree.find_children(noun + 1, "pobj")  # "the efficacy of X in treating Y"
            if head < 0 or head in tree.noun_phrases:
                return []
        elif dep not in ("conj", "xcomp", "advcl"):
            return []
        if tree.deps[head] in ("acomp", "oprd"):  # "X is able to form Y"
            if tree.words[head] in word_lists.TOUGH_ADJECTIVES:
                return []
            head = tree.heads[head]
        controller = tree.find_child(head, "dobj") if dep == "xcomp" else None
        if controller is not None and self.get_lemma(head) in word_lists.OBJECT_CONTROL_VERBS:
            return [AUTHORS_TOKEN] if tree.words[controller] == "us" else [controller]
        if (
            dep == "xcomp"
            and self.get_lemma(head) in word_lists.RAISING_TO_OBJECT_VERBS
            and not self.is_passive(head)
        ):
            return [] if controller is None else [controller]
        if (
            dep == "xcomp"
            and tree.tags[verb] == "VBG"
            and self.get_lemma(head) in word_lists.NON_CONTROL_VERBS
        ):
            return []
        subjects = self.find_subjects(head, depth + 1)
        if dep != "conj" and subjects and subjects != [AUTHORS_TOKEN]:
            is_aim = get_key(tree.words[subjects[0]]) in word_lists.AIM_NOUNS
            if is_aim and _THIRD_PERSON_POSSESSIVES.isdisjoint(tree.words[: subjects[0]]):
                return [AUTHORS_TOKEN]
            # In "X was measured using Y", X does not use Y.
            if tree.words[verb] == "using" or dep == "pcomp":
                return [AUTHORS_TOKEN] if self.has_authors_as_agent(head) else []
            if dep == "advcl" and self._is_dangling_participle(verb, head):
                return []
            if (
                verb < head
                and tree.get_word(verb - 1) == "to"
                and self.get_lemma(verb) in word_lists.INQUIRY_VERBS
            ):
                return [AUTHORS_TOKEN] if self.is_authors_work else []
            # In "X was given to assess Y", X does not assess Y.
            if tree.get_word(verb - 1) == "to" and tree.has_child(head, "auxpass"):
                if self.get_lemma(verb) in word_lists.INQUIRY_VERBS and self.get_lemma(head) != "use":
                    return [AUTHORS_TOKEN] if self.is_authors_work else []
                if verb < head or (dep == "advcl" and self.get_lemma(head) not in word_lists.MEANS_VERBS):
                    return []
        return subjects

    def _is_dangling_participle(self, verb: int, head: int) -> bool:
        """Return True if `verb` does not share the subject of `head`: "X occurred while taking Y"."""
        tree = self.tree
        return (
            tree.tags[verb] == "VBG"
            and tree.get_word(verb - 1) in ("when", "while")
            and (tree.has_child(head, "auxpass") or self.get_lemma(head) in ("be", "occur", "arise"))
        )

    def _find_adnominal_subjects(self, verb: int) -> list[int]:
        """Return the subject of a `verb` that depends on a noun: the noun, except for a means or aim."""
        tree = self.tree
        noun_key, noun_dep = get_key(tree.get_word(tree.heads[verb])), tree.deps[tree.heads[verb]]
        authors = [AUTHORS_TOKEN] if self.is_authors_work else []
        if tree.words[verb] == "using" and noun_key not in word_lists.PERSON_NOUNS and noun_dep != "nsubj":
            return authors  # "a study of collisions using Pythia"
        if tree.get_word(verb - 1) == "to" and (
            noun_key in word_lists.MODAL_NOUNS or (noun_dep == "pobj" and noun_key not in ABSTRACT_NOUNS)
        ):
            return authors if self.get_lemma(verb) in word_lists.INQUIRY_VERBS else []
        return self._find_antecedent(verb)

    def _resolve_pronoun(self, pronoun: int, verb: int, depth: int) -> list[int]:
        """Return the antecedent of `pronoun`, the subject of `verb`: X in "as X cools, it bends"."""
        tree = self.tree
        right_deps = {tree.deps[child] for child in tree.children[verb] if child > verb}
        if tree.words[pronoun] == "it" and right_deps & {"ccomp", "xcomp"}:
            return []  # "it is hard to see"
        related_verbs = tree.find_children(verb, "advcl", "ccomp")
        if tree.deps[verb] in ("ccomp", "advcl", "conj"):
            related_verbs.insert(0, tree.heads[verb])
        expected_tags = _ANTECEDENT_TAGS_BY_PRONOUN[tree.words[pronoun]]
        for related_verb in related_verbs:
            if related_verb < pronoun:
                nouns = self.find_subjects(related_verb, depth + 1)
                return [noun for noun in nouns if 0 <= noun < pronoun and tree.tags[noun] in expected_tags]
        return []

    def _is_author_reference(self, noun: int) -> bool:
        """Return True if the subject `noun` stands for the authors: "we", "this paper"."""
        tree = self.tree
        if tree.words[noun] in word_lists.AUTHOR_PRONOUNS:
            return True
        return (
            get_key(tree.words[noun]) in word_lists.AUTHOR_NOUNS
            and tree.deps[noun] == "nsubj"
            and (
                tree.words[noun] == "authors"
                or not _SELF_REFERENCE_WORDS.isdisjoint(tree.words[max(noun - 3, 0) : noun])
            )
        )

    def has_authors_as_agent(self, verb: int) -> bool:
        """Return True if `verb` is a passive whose implied agent is the authors: "the mass is measured"."""
        tree = self.tree
        return (
            (
                self.is_authors_work
                or (
                    tree.words[verb] in word_lists.AUTHOR_AGENT_PARTICIPLES
                    and "been" not in tree.words[:verb]
                )
            )
            and tree.tags[verb] == "VBN"
            and tree.deps[verb] in ("ROOT", "conj", "ccomp")
            and self.get_lemma(verb) in word_lists.RESEARCH_VERBS
            and not any(
                tree.tags[child] == "MD" or tree.deps[child] == "agent" for child in tree.children[verb]
            )
        )

    def _find_antecedent(self, verb: int) -> list[int]:
        """Return the noun that the relative or participial clause of `verb` is about, or [] if unreliable."""
        tree = self.tree
        noun, clause_start = tree.heads[verb], min([verb, *tree.children[verb]])
        if tree.words[clause_start] == "who" and (person := _find_person_noun(tree, noun)) != noun:
            return [person]
        if _has_number_mismatch(tree, noun, verb):
            # ", which is" after a plural refers to the whole statement.
            return (
                []
                if tree.get_word(clause_start - 1) == "," and tree.tags[noun] == "NNS"
                else self._find_agreeing_antecedent(noun, verb)
            )
        last_conjunct = max(
            conjunct for conjunct in tree.get_conjuncts(noun) if conjunct < clause_start or conjunct == noun
        )
        is_reliable = 0 < clause_start - last_conjunct <= 2 or (
            noun < clause_start and get_key(tree.words[noun]) in word_lists.LIGHT_NOUNS
        )
        # "... in mice, leading to Y" is seldom about the mice.
        is_nonrestrictive = tree.deps[verb] == "acl" and "," in tree.words[last_conjunct:verb][:2]
        if not is_reliable or (is_nonrestrictive and tree.deps[noun] == "pobj"):
            return []
        return [self._find_referent(noun)]

    def _find_agreeing_antecedent(self, noun: int, verb: int) -> list[int]:
        """Return the ancestor of `noun` that agrees with `verb`: "models" in "models of X that predict Y"."""
        tree = self.tree
        while tree.deps[noun] == "pobj" and 0 <= (ancestor := tree.heads[tree.heads[noun]]) < noun:
            noun = ancestor
            if noun in tree.noun_phrases and not _has_number_mismatch(tree, noun, verb):
                return [self._find_referent(noun)]
        return []

    def _find_referent(self, noun: int) -> int:
        """Return what `noun` describes (X in "X is a disorder" and "X, a disorder"), or else `noun`."""
        tree = self.tree
        verb, determiner = tree.heads[noun], tree.find_child(noun, "det")
        referent = find_apposition_anchor(tree, noun)
        if tree.deps[noun] == "attr" and determiner is not None and tree.words[determiner] in ("a", "an"):
            referent = (
                None
                if any(self.modality_analyzer.infer_clause_modality(verb))
                else tree.find_child(verb, "nsubj")
            )
        if (
            referent is None
            or referent not in tree.noun_phrases
            or get_key(tree.words[referent]) in _NON_REFERENT_NOUNS
        ):
            return noun
        return referent

    def is_passive(self, verb: int) -> bool:
        """Return True if `verb` is in the passive voice, with or without an auxiliary."""
        tree = self.tree
        if tree.has_child(verb, "auxpass", "agent"):
            return True
        if tree.tags[verb] != "VBN" or tree.has_child(verb, "aux", "nsubj", "dobj"):
            return False
        head = tree.heads[verb]
        return tree.deps[verb] != "conj" or (head < verb and self.is_passive(head))


def _has_number_mismatch(tree: DependencyTree, noun: int, verb: int) -> bool:
    """Return True if the uncoordinated `noun` and the `verb` of its relative clause differ in number."""
    finite_verb = next((child for child in tree.children[verb] if tree.deps[child].startswith("aux")), verb)
    expected_tag = _SUBJECT_TAG_BY_VERB_FORM.get(
        tree.words[finite_verb]
        if tree.words[finite_verb] in _SUBJECT_TAG_BY_VERB_FORM
        else tree.tags[finite_verb]
    )
    is_uncoordinated = tree.deps[noun] != "conj" and not tree.has_child(noun, "conj")
    is_subject = any(
        tree.words[child] in _RELATIVE_PRONOUNS and tree.deps[child].startswith("nsubj")
        for child in tree.children[verb]
    )
    return (
        is_uncoordinated
        and is_subject
        and expected_tag is not None
        and tree.tags[noun] in ("NN", "NNS")
        and tree.tags[noun] != expected_tag
    )


def _find_person_noun(tree: DependencyTree, noun: int) -> int:
    """Return the person that `noun` depends on ("patients" in "patients with cancer who"), or else `noun`."""
    ancestor = noun
    while get_key(tree.words[ancestor]) not in word_lists.PERSON_NOUNS:
        if tree.deps[ancestor] not in ("pobj", "prep", "conj") or not 0 <= tree.heads[ancestor] < ancestor:
            return noun
        ancestor = tree.heads[ancestor]
    return ancestor
