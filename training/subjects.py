"""Learns `partial_names.tsv` and `subject_profiles.tsv` from papers with subjects that people assigned.

    python -m training.subjects DATA_DIRECTORY

The UAT's rows come from 5,000 abstracts with the verified keywords of SciX/ADS. PhySH's come from 30,000
titles with the concepts assigned at the American Physical Society (CC BY 4.0).
"""

import csv
import heapq
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from benchmarks.table import read_jsonl
from facetry.settings import Settings
from facetry.text.markup import to_readable_text
from facetry.text.stop_words import FUNCTION_WORDS
from facetry.text.word_lists import parse_word_set
from ontology import load_vocabulary
from ontology.distinct_labels import get_published_iri
from ontology.hierarchy import Ontology
from ontology.matching.implicit_names import PARTIAL_NAMES_PATH, TOPIC_STEMS, MatchedSentence, PartialName
from ontology.matching.lexicon import Lexicon
from ontology.matching.stems import get_stem
from ontology.matching.subject_profiles import SUBJECT_PROFILES_PATH
from ontology.matching.word_classes import CONTEXT_REQUIRED_WORDS
from ontology.normalization.tokenizer import split_normalized_words

GENERIC_HEADS = parse_word_set(
    """astronomy astrophysics calculation effect emission galaxy material medium method model object
    phenomenon physics process science source star system technique theory"""
)
MAX_LABEL_WORDS = 5
MAX_PHRASE_WORDS = 3
MIN_HIT_COUNT = 2
MIN_CONTEXT_FREE_PRECISION = 0.3  # for a partial name that requires no context words
PRIOR_STRENGTH = 4  # papers; it shrinks the precision of a rare name or concept
MIN_PROFILE_PAPER_COUNT = 4
TYPICAL_STEM_COUNT = 20
FACTOR_EXPONENT = 1.5  # the odds of an assignment grow more slowly with mentions than the weight does
FACTOR_RANGE = (0.05, 5.0)
# (phrase, concept key) pairs that predict the subject, but would be a wrong sense where they occur.
REJECTED_NAMES_PATH = Path(__file__).with_name("rejected_partial_names.tsv")


class Corpus(NamedTuple):
    """A training set, and how much evidence a partial name needs in it."""

    ontology_file: str
    papers_file: str
    min_precision: float
    has_abstracts: bool  # a title alone does not show the topic of its paper


CORPORA = (
    Corpus("uat.rdf", "uat.train.jsonl.gz", 0.08, has_abstracts=True),
    Corpus("physh.ttl", "physh.titles.jsonl.gz", 0.15, has_abstracts=False),
)


class TrainingPaper(NamedTuple):
    """A paper's assigned concepts and those that it names in full, by key, and its other phrases."""

    assigned_keys: set[str]
    linked_keys: set[str]
    stems: set[str]
    phrases: dict[str, set[str]]  # the stems in the context of each


def main(data_directory: Path) -> None:
    """Train on the corpora in `data_directory`, and overwrite both tables."""
    name_rows: list[Sequence[object]] = []
    profile_rows: list[Sequence[object]] = []
    for corpus in CORPORA:
        ontology_path = data_directory / "ontologies" / corpus.ontology_file
        lexicon = Lexicon(Ontology([load_vocabulary(str(ontology_path), Settings.from_environment().cache)]))
        papers = list(read_papers(data_directory / "subjects" / corpus.papers_file, lexicon))
        names = select_partial_names(papers, lexicon.ontology, corpus)
        name_rows += [(*name, lexicon.ontology.get_key(name.iri)) for name in names]
        typical_stems = find_typical_stems(papers)
        profile_rows += sorted(
            (lexicon.ontology.concepts[key].iri, f"{prior:.2f}", " ".join(typical_stems.get(key, ())))
            for key, prior in compute_priors(papers, names, lexicon.ontology).items()
        )
    for path, rows in ((PARTIAL_NAMES_PATH, name_rows), (SUBJECT_PROFILES_PATH, profile_rows)):
        with path.open("w", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)


def read_papers(path: Path, lexicon: Lexicon) -> Iterator[TrainingPaper]:
    """Yield the papers of the gzipped JSON Lines file at `path`, matched with `lexicon` but not parsed."""
    ontology = lexicon.ontology
    label_stems = {get_stem(word) for form in ontology.keys_by_form for word in form.split()}
    for row in read_jsonl(path):
        text = to_readable_text(f"{row['title']}. {row.get('abstract', '')}")
        words, matches = split_normalized_words(text, {}), lexicon.find_concepts(text)
        sentence = MatchedSentence.from_spans(text, words, [(match.start, match.end) for match in matches])
        stems = [*map(get_stem, words.keys)]
        topic_stems = TOPIC_STEMS.intersection(stems)
        phrases: dict[str, set[str]] = defaultdict(set)
        for start in range(len(stems)):
            for stop in range(start + 1, min(start + MAX_PHRASE_WORDS, len(stems)) + 1):
                if stems[stop - 1] not in label_stems or words.keys[stop - 1] in FUNCTION_WORDS:
                    break
                if not sentence.splits_name(start, stop):
                    context_stems = topic_stems | sentence.list_nearby_stems(start, stop)
                    phrases[" ".join(words.keys[start:stop])] |= context_stems
        assigned_keys = {key for iri in row["concepts"] if (key := ontology.get_key(iri))}
        content_stems = {get_stem(word) for word in words.keys if len(word) > 3 and word.isalpha()}
        yield TrainingPaper(
            assigned_keys, {match.key for match in matches}, content_stems - FUNCTION_WORDS, phrases
        )


def select_partial_names(
    papers: Sequence[TrainingPaper], ontology: Ontology, corpus: Corpus
) -> list[PartialName]:
    """Return the parts of labels that predict their concept in the `papers` that lack its full name."""
    papers_by_phrase: dict[str, list[TrainingPaper]] = defaultdict(list)
    for paper in papers:
        for phrase in paper.phrases:
            papers_by_phrase[phrase].append(paper)
    candidates = _index_label_parts(ontology)
    rejected = set(
        map(tuple, csv.reader(REJECTED_NAMES_PATH.read_text("utf-8").splitlines(), delimiter="\t"))
    )
    label_heads = {form.rpartition(" ")[2] for form in ontology.keys_by_form}
    names = []
    for phrase, phrase_papers in sorted(papers_by_phrase.items()):
        if len(phrase_papers) < MIN_HIT_COUNT or len(phrase) < 3:
            continue
        for key, contexts in sorted(candidates.get(tuple(map(get_stem, phrase.split())), {}).items()):
            if (phrase, key) in rejected or key in ontology.keys_by_form.get(phrase, ()):
                continue
            options = [(context, corpus.min_precision) for context in sorted(sorted(contexts), key=len)]
            if " " in phrase:
                options.append(((), MIN_CONTEXT_FREE_PRECISION))
            is_adjective = phrase.rpartition(" ")[2] not in label_heads
            for context, min_precision in options:
                nearby_stems = set(context) - TOPIC_STEMS
                required_stems = set(context) if corpus.has_abstracts else nearby_stems
                if (phrase in CONTEXT_REQUIRED_WORDS and not required_stems) or (
                    is_adjective and nearby_stems
                ):
                    continue
                outcomes = [
                    key in paper.assigned_keys
                    for paper in phrase_papers
                    if key not in paper.linked_keys and paper.phrases[phrase] >= required_stems
                ]
                if sum(outcomes) >= max(MIN_HIT_COUNT, min_precision * (len(outcomes) + PRIOR_STRENGTH)):
                    names.append(PartialName(ontology.concepts[key].iri, phrase, " ".join(context)))
                    break
    return sorted(names)


def compute_priors(
    papers: Sequence[TrainingPaper], names: Iterable[PartialName], ontology: Ontology
) -> dict[str, float]:
    """Return, by key, how often a concept is assigned where it is named, relative to all concepts."""
    names_by_phrase = defaultdict(list)
    for name in names:
        names_by_phrase[name.phrase].append((ontology.get_key(name.iri) or "", name.context.split()))
    link_counts: Counter[str] = Counter()
    hit_counts: Counter[str] = Counter()
    for paper in papers:
        implied_keys = {
            key
            for phrase in paper.phrases.keys() & names_by_phrase.keys()
            for key, context in names_by_phrase[phrase]
            if paper.phrases[phrase].issuperset(context)
        }
        for key in paper.linked_keys | implied_keys:
            link_counts[key] += 1
            published_key = ontology.get_key(get_published_iri(ontology.concepts[key].iri) or "")
            hit_counts[key] += published_key in paper.assigned_keys
    mean_precision = hit_counts.total() / link_counts.total()
    priors = {}
    for key, count in link_counts.items():
        ratio = (hit_counts[key] / mean_precision + PRIOR_STRENGTH) / (count + PRIOR_STRENGTH)
        priors[key] = min(max(ratio**FACTOR_EXPONENT, FACTOR_RANGE[0]), FACTOR_RANGE[1])
    return priors


def find_typical_stems(papers: Sequence[TrainingPaper]) -> dict[str, list[str]]:
    """Return, by concept key, the stems that add most to its papers' divergence from all `papers`."""
    total_counts = Counter(stem for paper in papers for stem in paper.stems)
    papers_by_key = defaultdict(list)
    for paper in papers:
        for key in paper.assigned_keys:
            papers_by_key[key].append(paper)
    typical_stems = {}
    for key, subject_papers in papers_by_key.items():
        scores = {
            stem: count * math.log(count / len(subject_papers) * len(papers) / total_counts[stem])
            for stem, count in sorted(
                Counter(stem for paper in subject_papers for stem in paper.stems).items()
            )
            if count > 1
        }
        if len(subject_papers) >= MIN_PROFILE_PAPER_COUNT:
            typical_stems[key] = heapq.nlargest(TYPICAL_STEM_COUNT, scores, key=scores.__getitem__)
    return typical_stems


def _index_label_parts(ontology: Ontology) -> dict[tuple[str, ...], dict[str, set[tuple[str, ...]]]]:
    """Return {stems of a part of a label: {its concept's key: the stems of its other words}}.

    A part ends with the label's head noun, or with the word before a generic one, which it need not have.
    """
    index: dict[tuple[str, ...], dict[str, set[tuple[str, ...]]]] = defaultdict(lambda: defaultdict(set))
    for form, keys in ontology.keys_by_form.items():
        words = form.split()
        if len(words) > MAX_LABEL_WORDS or len(keys) > 1:
            continue
        if " of " in form:  # "large-scale structure of the universe"
            variants = [(form.partition(" of ")[0].split(), form.partition(" of ")[2].split())]
        else:
            variants = [
                (words, []),
                *([(words[:-1], [])] if words[-1] in GENERIC_HEADS and words[1:] else []),
            ]
        for name_words, other_words in variants:
            *modifiers, head = map(get_stem, name_words)
            for length in range(min(len(modifiers), MAX_PHRASE_WORDS - 1) + 1):
                for part in combinations(modifiers, length):
                    other_stems = [stem for stem in modifiers if stem not in part]
                    other_stems += [get_stem(word) for word in other_words if word not in FUNCTION_WORDS]
                    index[*part, head][keys[0]].add(tuple(other_stems))
    return index


if __name__ == "__main__":
    main(Path(sys.argv[1]))
