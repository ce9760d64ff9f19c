"""Ranking frequent terms that the ontologies lack, each with usage examples and a proposed decision.

Frequency alone ranks "recent years" first. Unlike such a phrase, a subject term also appears in titles, is
repeated, or is abbreviated. Parents come from "X such as Y" (Hearst, 1992) and from a term's head; synonyms
come from abbreviations and spelling variants.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from facetry.models.annotation import Mention, Sentence
from facetry.models.term_review import MAX_USAGE_EXAMPLES, DecisionProposal, TermSuggestion, UsageExample
from indexer.catalog.queries import list_frequent_unlinked_terms, sample_papers
from indexer.catalog.reader import Catalog, Paper
from indexer.curation.decisions import get_unambiguous_name
from ontology import normalize_term
from ontology.matching.word_classes import CONTEXT_REQUIRED_WORDS, NEVER_LINKED_PATTERN

MIN_PAPER_COUNT = 2
MAX_CANDIDATES = 6000
SAMPLE_SIZE = 10_000
PREFERRED_EXAMPLE_LENGTHS = range(60, 260)
PRIOR_COUNT = 5  # papers added to the denominator of salience, so that rare terms do not rank high by chance
SINGLE_WORD_WEIGHT = 0.4  # score factor: one lower-case word is usually only a part of a term
# For a term in more papers, one stated hypernym may be a parse error, so two statements are required.
MAX_PAPERS_FOR_SINGLE_HYPERNYM = 10
PREPOSITION_PATTERN = re.compile(" (?:of|in|for|with|on) ")
HYPONYMS_FOLLOW_PATTERN = re.compile(
    r",? (such as|like|including|especially|notably)( the| an?)? | \(e\.g\.,? "
)
LIST_SEPARATOR_PATTERN = re.compile(r"( \([^()]*\))?(, |,? (and|or) )(the |an? )?")
HYPERNYM_FOLLOWS_PATTERN = re.compile(r"( \([^()]*\))?(,? (and|or) other| is an?) ")


@dataclass
class _TermUsage:
    """How the sampled papers use one term. The counts are numbers of papers."""

    paper_count: int = 0
    standalone_count: int = 0  # with a mention outside any longer term
    title_count: int = 0
    repeat_count: int = 0  # with several mentions
    short_forms: Counter[str] = field(default_factory=Counter)
    spellings: Counter[str] = field(default_factory=Counter)
    hypernyms: Counter[str] = field(default_factory=Counter)
    examples: list[UsageExample] = field(default_factory=list)

    def add_paper(self, paper: Paper, mentions: list[tuple[int, Mention]]) -> None:
        """Count `paper`, which has `mentions` of the term as (sentence index, mention), in text order."""
        standalone_mentions = [(index, mention) for index, mention in mentions if not mention.is_nested]
        self.paper_count += 1
        self.title_count += mentions[0][0] == 0
        self.repeat_count += len(mentions) > 1
        if not standalone_mentions:
            return
        self.standalone_count += 1
        sentences = paper.annotation.sentences
        index, mention = standalone_mentions[-1]
        if index and mention.start:  # case is uninformative in a title and at the start of a sentence
            self.spellings[sentences[index].text[mention.start : mention.end]] += 1
        if len(self.examples) < MAX_USAGE_EXAMPLES:
            examples = [
                UsageExample(
                    paper.id, sentences[index].text, mention.start, mention.end, paper.record.retracted
                )
                for index, mention in standalone_mentions
            ]
            preferred = (example for example in examples if len(example.text) in PREFERRED_EXAMPLE_LENGTHS)
            self.examples.append(next(preferred, examples[0]))

    def get_usual_spelling(self, label: str) -> str:
        """Return `label` with the capitalization that it most often has inside a sentence."""
        return next(
            (text for text, _ in self.spellings.most_common() if text.lower() == label.lower()), label
        )

    def compute_score(self, label: str, total_paper_count: int) -> float:
        """Return the ranking score of the term `label`, which `total_paper_count` published papers use."""
        salient_count = 2 * self.title_count + self.repeat_count + 2 * self.short_forms.total()
        salience = salient_count / (self.paper_count + PRIOR_COUNT)
        weight = SINGLE_WORD_WEIGHT if label.isalpha() and label.islower() else 1
        return float(
            total_paper_count**0.5 * salience * self.standalone_count / (self.paper_count + 1) * weight
        )


def suggest_terms(catalog: Catalog, decided_keys: frozenset[str], limit: int) -> list[TermSuggestion]:
    """Return up to `limit` unlinked terms of `catalog`, best first, without `decided_keys`."""
    frequent_terms = list_frequent_unlinked_terms(
        catalog, MIN_PAPER_COUNT, MAX_CANDIDATES + len(decided_keys)
    )
    candidates = {
        key: (label, paper_count)
        for key, label, paper_count in frequent_terms
        if key == normalize_term(label) and key not in decided_keys and not _is_vague(key)
    }
    usages = {key: _TermUsage() for key in candidates}
    long_form_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for paper in sample_papers(catalog, SAMPLE_SIZE):
        _record_usage(paper, usages)
        for short_form, key in paper.annotation.abbreviations.items():
            long_form_counts[normalize_term(short_form)][key] += 1
    long_forms = {
        short_form: key
        for short_form, counts in long_form_counts.items()
        for key in _find_dominant_keys(counts)
    }
    # An abbreviation is withheld until its long form is a concept, and is then proposed as a synonym.
    scores = {
        key: usages[key].compute_score(label, paper_count)
        for key, (label, paper_count) in candidates.items()
        if long_forms.get(key) not in candidates
    }
    suggestions = []
    for key in sorted(scores, key=scores.__getitem__, reverse=True)[:limit]:
        if scores[key]:
            (label, paper_count), usage = candidates[key], usages[key]
            proposal = next(_iter_proposals(key, usage, long_forms.get(key), catalog), DecisionProposal())
            suggestions.append(
                TermSuggestion(key, usage.get_usual_spelling(label), paper_count, proposal, usage.examples)
            )
    return suggestions


def _is_vague(key: str) -> bool:
    """Return True if `key` is too general to be suggested as a term or as a parent."""
    return key in CONTEXT_REQUIRED_WORDS or bool(NEVER_LINKED_PATTERN.fullmatch(key))


def _record_usage(paper: Paper, usages: Mapping[str, _TermUsage]) -> None:
    """Add the mentions, hypernyms and abbreviations in `paper` to `usages`, which is keyed by term."""
    mentions_by_key = defaultdict(list)
    for index, sentence in enumerate(paper.annotation.sentences):
        for mention in sentence.mentions:
            if mention.key in usages:
                mentions_by_key[mention.key].append((index, mention))
        for hyponym, hypernym in _find_hypernym_pairs(sentence):
            if hyponym in usages:
                usages[hyponym].hypernyms[hypernym] += 1
    for key, mentions in mentions_by_key.items():
        usages[key].add_paper(paper, mentions)
    for short_form, key in paper.annotation.abbreviations.items():
        if key in usages:
            usages[key].short_forms[normalize_term(short_form)] += 1


def _find_hypernym_pairs(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Yield (hyponym key, hypernym key) for each Hearst pattern in `sentence`: "X such as Y", "Y is an X"."""
    hypernyms: list[str] = []
    for left, right in pairwise(mention for mention in sentence.mentions if not mention.is_nested):
        gap = sentence.text[left.end : right.start]
        if HYPONYMS_FOLLOW_PATTERN.fullmatch(gap):
            hypernyms = _list_head_keys(sentence, left)
        elif hypernyms and not LIST_SEPARATOR_PATTERN.fullmatch(gap):
            hypernyms = []
        yield from ((right.key, hypernym) for hypernym in hypernyms)
        if HYPERNYM_FOLLOWS_PATTERN.fullmatch(gap):
            yield from ((left.key, hypernym) for hypernym in _list_head_keys(sentence, right))


def _list_head_keys(sentence: Sentence, phrase: Mention) -> list[str]:
    """Return the keys of `phrase` and of the mentions inside it that contain its last word."""
    return [
        mention.key
        for mention in sentence.mentions
        if mention.start >= phrase.start and mention.end == phrase.end
    ]


def _iter_proposals(
    key: str, usage: _TermUsage, long_form: str | None, catalog: Catalog
) -> Iterator[DecisionProposal]:
    """Yield the decisions that the evidence supports for the term `key`, the most reliable first."""
    words = key.split()
    joined_forms = [key[:index] + key[index + 1 :] for index, character in enumerate(key) if character == " "]
    split_forms = [f"{key[:index]} {key[index:]}" for index in range(2, len(key) - 2)]
    variant_keys = _find_unambiguous_concepts(joined_forms + split_forms, catalog)
    abbreviation_keys = [
        concept_key
        for concept_key in _find_unambiguous_concepts(_find_dominant_keys(usage.short_forms), catalog)
        if set(concept_key.split()) & set(words)
    ]
    # The phrases that end with the term's head, longest first, without the term itself.
    head_words = PREPOSITION_PATTERN.split(key)[0].split()
    first_index = 1 if len(head_words) == len(words) else 0
    head_phrases = [" ".join(head_words[index:]) for index in range(first_index, len(head_words))]
    head_phrase_keys = _find_unambiguous_concepts([form for form in head_phrases if " " in form], catalog)
    head_noun_keys = [noun for noun in head_phrases[-1:] if not _is_vague(noun)]
    min_statement_count = min(2, usage.paper_count / MAX_PAPERS_FOR_SINGLE_HYPERNYM)
    hypernym_keys = [
        hypernym
        for hypernym, count in usage.hypernyms.most_common()
        if count >= min_statement_count and not _is_vague(hypernym)
    ]
    for decision, concept_keys, reason in [
        ("synonym", variant_keys, "It is another spelling."),
        ("synonym", [long_form] if long_form else [], "Papers define it as the abbreviation."),
        ("synonym", abbreviation_keys, "They share an abbreviation."),
        ("accept", head_phrase_keys, "It is the term's head."),
        ("accept", hypernym_keys, "Papers give the term as an example of it."),
        ("accept", head_noun_keys, "It is the term's head."),
    ]:
        for concept_key in concept_keys:
            if (concept := catalog.get_concept(concept_key)) and concept.is_standalone:
                yield DecisionProposal(decision, get_unambiguous_name(concept_key, concept), reason)


def _find_unambiguous_concepts(forms: list[str], catalog: Catalog) -> list[str]:
    """Return the concept key for each of `forms` that names exactly one concept and is not vague."""
    senses_by_form = catalog.find_senses(forms)
    concept_keys = []
    for form in forms:
        keys = [sense.key for sense in senses_by_form.get(form, []) if sense.is_concept]
        if len(keys) == 1 and not _is_vague(form):
            concept_keys += keys
    return concept_keys


def _find_dominant_keys(counts: Counter[str]) -> list[str]:
    """Return a list of the one key that has more than two thirds of `counts`, or an empty list."""
    return [key for key, count in counts.items() if 3 * count > 2 * counts.total()]
