"""The features of a triple that need its dependency tree. They are stored with the parse."""

from bisect import bisect_left

from indexer.annotate.syntax.tree import DependencyTree

_DISTANCE_BOUNDS = (1, 3, 6, 10, 16)  # tokens
_CLAUSE_LENGTH_BOUNDS = (15, 25, 35, 50)
_GAP_CLASS_BY_TAG = {
    **dict.fromkeys(["VBZ", "VBP", "VBD", "MD"], "finite"),
    **dict.fromkeys(["VBG", "VBN", "VB"], "nonfinite"),
    ",": "comma",
    ":": "colon",
    "CC": "conjunction",
    "-LRB-": "bracket",
    "-RRB-": "bracket",
    "CD": "number",
    "WDT": "relative",
    "WP": "relative",
    "IN": "preposition",
}
_DEMONSTRATIVES = frozenset(["this", "these", "those", "such", "both", "either", "each", "all"])


def extract_syntax_features(
    tree: DependencyTree, anchor: int, subject_nouns: tuple[int, ...], object_nouns: tuple[int, ...]
) -> str:
    """Return the features of the triple that token `anchor` expresses, with spaces between them.

    `subject_nouns` and `object_nouns` are the `Argument.nouns`. The former is empty for the authors.
    """
    tag, dep, head = tree.tags[anchor], tree.deps[anchor], tree.heads[anchor]
    features = [
        f"anchor={tag}/{dep}" if tag[0] == "V" else f"anchor={tag[0]}",
        f"length={bisect_left(_CLAUSE_LENGTH_BOUNDS, len(tree.words))}",
    ]
    if tag[0] == "V" and not tree.has_child(anchor, "nsubj", "nsubjpass"):
        previous_tag = tree.tags[anchor - 1] if anchor else ""
        governor_tag = tree.tags[head] if head >= 0 else ""
        features.append(f"implied={dep}/{previous_tag}")
        features.append(f"governor={dep}/{governor_tag if subject_nouns else 'we'}")
    if tag[0] == "V":
        features += [
            f"verb.child={dep}" for dep in sorted({tree.deps[child] for child in tree.children[anchor]})
        ]
    if "respectively" in tree.words:
        features.append("respectively")
    if subject_nouns:
        _add_argument_features(features, tree, anchor, subject_nouns, "s")
    _add_argument_features(features, tree, anchor, object_nouns, "o")
    return " ".join(features)


def _add_argument_features(
    features: list[str], tree: DependencyTree, anchor: int, nouns: tuple[int, ...], role: str
) -> None:
    """Append the path from `anchor` to `nouns`, and the context of their phrase, each prefixed by `role`."""
    tags, words, deps = tree.tags, tree.words, tree.deps
    outer, noun = nouns[0], nouns[-1]
    first = outer
    while deps[first] == "conj":
        first = tree.heads[first]
    head = tree.heads[first]
    arc = "child" if head == anchor else "head" if tree.heads[anchor] == first else "far"
    features.append(f"{role}.path={arc}/{deps[first]}")
    if deps[first] == "pobj" and tree.heads[head] != anchor:
        features.append(f"{role}.preposition={arc}/{words[head]}")
    if first != outer:
        features.append(f"{role}.conjunct={'comma' if ',' in words[first:outer] else 'and'}")
    if outer != noun:
        features += [f"{role}.light", f"{role}.light={words[outer].removesuffix('s')}"]
    outer_phrase = tree.noun_phrases.get(outer) or range(outer, outer + 1)
    gap = tags[outer_phrase.stop : anchor] if outer < anchor else tags[anchor + 1 : outer_phrase.start]
    if gap:
        features.append(f"{role}.distance={bisect_left(_DISTANCE_BOUNDS, len(gap))}")
        features += sorted(
            {f"{role}.gap={_GAP_CLASS_BY_TAG[tag]}" for tag in gap if tag in _GAP_CLASS_BY_TAG}
        )
    phrase = tree.noun_phrases.get(noun) or range(noun, noun + 1)
    start, stop = phrase.start, phrase.stop
    features.append(f"{role}.tag={tags[noun]}")
    if start < noun:
        features.append(f"{role}.first={tags[start]}")
        if "CC" in tags[start:noun]:
            features.append(f"{role}.coordinated")
    if start:
        word = words[start - 1]
        context = "this" if word in _DEMONSTRATIVES else word if word == "the" else tags[start - 1]
        features.append(f"{role}.before={context}")
    if stop < len(words) and stop != anchor:
        features.append(f"{role}.after={words[stop] if tags[stop] in ('IN', 'TO') else tags[stop]}")
    features += [f"{role}.child={deps[child]}" for child in tree.children[noun] if child >= stop]
