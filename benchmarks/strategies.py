"""Five search strategies in the style of published reviews, each with a script that uses no Facetry code."""

import gzip
import re
from collections.abc import Callable
from pathlib import Path

from lxml import etree

from benchmarks.retrieval import ONTOLOGY_PATH
from benchmarks.table import read_jsonl


class ReferenceSearch:
    """Searches the raw PubMed records with regular expressions. Each method returns a set of PMIDs."""

    def __init__(self, data_directory: Path) -> None:
        paths = sorted((data_directory / "pubmed").glob("*.jsonl.gz"))
        self.records = {record["pmid"]: record for path in paths for record in read_jsonl(path)}
        # One line for each field, with single spaces between its words.
        self.texts = {
            pmid: "\n".join(re.sub(r"\W+", " ", record[field].lower()) for field in ("title", "abstract"))
            for pmid, record in self.records.items()
        }
        self.tree_numbers: dict[str, tuple[str, ...]] = {}
        with gzip.open(data_directory / ONTOLOGY_PATH) as file:
            for _, element in etree.iterparse(file, tag="DescriptorRecord"):
                numbers = tuple(number.text for number in element.iterfind("TreeNumberList/TreeNumber"))
                self.tree_numbers[element.findtext("DescriptorName/String")] = numbers
                element.clear()

    def find_text(self, pattern: str, in_title: bool = False) -> set[str]:
        """Return the papers whose title or abstract has whole words that match `pattern`."""
        regex = re.compile(rf"\b(?:{pattern})\b")
        return {
            pmid
            for pmid, text in self.texts.items()
            if regex.search(text.split("\n")[0] if in_title else text)
        }

    def find_near(self, first: str, second: str, distance: int) -> set[str]:
        """Return the papers in which the two patterns are within `distance` words, in either order."""
        gap = rf"(?: \w+){{0,{distance - 1}}} "
        return self.find_text(f"(?:{first}){gap}(?:{second})|(?:{second}){gap}(?:{first})")

    def find_heading(self, name: str, explode: bool = True, field: str = "mesh") -> set[str]:
        """Return the papers with the heading `name` in `field`, or with `explode` one below it."""
        roots = self.tree_numbers[name] if explode else ()
        names = {
            heading
            for heading, numbers in self.tree_numbers.items()
            if any(number.startswith(roots) for number in numbers)
        }
        names.add(name)
        return {pmid for pmid, record in self.records.items() if names.intersection(record.get(field) or ())}

    def find_type(self, name: str, explode: bool = True) -> set[str]:
        """Return the papers of the publication type `name`."""
        return self.find_heading(name, explode, "publication_types")

    def find_years(self, first_year: int, last_year: int) -> set[str]:
        """Return the papers from `first_year` to `last_year`."""
        return {
            pmid for pmid, record in self.records.items() if first_year <= (record["year"] or 0) <= last_year
        }


def _search_triptans(search: ReferenceSearch) -> set[str]:
    migraine = search.find_heading("Migraine Disorders") | search.find_text(r"migrain\w*")
    triptans = search.find_heading("Tryptamines") | search.find_text(r"triptan\w*|sumatriptan|zolmitriptan")
    trials = search.find_type("Randomized Controlled Trial") | search.find_text("randomized|placebo|randomly")
    animals = search.find_heading("Animals") - search.find_heading("Humans")
    return migraine & triptans & trials - animals


def _search_hypertension(search: ReferenceSearch) -> set[str]:
    hypertension = search.find_heading("Hypertension") | search.find_text(r"hypertens\w*")
    hypertension |= search.find_near("high|elevated|raised", "blood pressure", 2)
    drugs = search.find_heading("Angiotensin-Converting Enzyme Inhibitors")
    drugs |= search.find_near("angiotensin|ace", r"inhibit\w*", 4) | search.find_text("captopril|enalapril")
    return hypertension & drugs & search.find_heading("Humans", False) & search.find_years(1995, 2005)


def _search_statins(search: ReferenceSearch) -> set[str]:
    statins = search.find_heading("Hydroxymethylglutaryl-CoA Reductase Inhibitors")
    statins |= search.find_text(r"statin\w*|simvastatin|pravastatin")
    lipids = search.find_heading("Cholesterol", False) | search.find_near("ldl", "cholesterol", 3)
    return statins & lipids & search.find_years(1990, 2015) - search.find_type("Review")


def _search_attention_deficit(search: ReferenceSearch) -> set[str]:
    disorder = search.find_heading("Attention Deficit Disorder with Hyperactivity", False)
    disorder |= search.find_text(r"adhd|hyperactiv\w*|attention deficit\w?")
    children = search.find_heading("Child") | search.find_text(r"child\w{0,3}|p\w?ediatric\w*|adolescen\w*")
    return disorder & children & search.find_text(r"randomi\wed|double blind\w*")


def _search_opioids(search: ReferenceSearch) -> set[str]:
    opioids = search.find_heading("Analgesics, Opioid") | search.find_text(r"opioid\w*|morphine", True)
    pain = search.find_heading("Pain") | search.find_near(
        r"chronic|post operative|postoperative", r"pain\w*", 3
    )
    return opioids & pain - search.find_type("Case Reports", False) - search.find_heading("Neoplasms")


STRATEGIES: dict[str, tuple[str, Callable[[ReferenceSearch], set[str]]]] = {
    "triptans for migraine, PubMed": (
        """#1 "Migraine Disorders"[Mesh] OR migrain*[tiab]
        #2 "Tryptamines"[Mesh] OR triptan*[tiab] OR sumatriptan[tiab] OR zolmitriptan[tiab]
        #3 randomized controlled trial [pt] OR randomized [tiab] OR placebo [tiab] OR randomly [tiab]
        #4 animals [mh] NOT humans [mh]
        #5 #3 NOT #4
        #6 #1 AND #2 AND #5""",
        _search_triptans,
    ),
    "ACE inhibitors for hypertension, Ovid": (
        """1. exp Hypertension/
        2. hypertens$.tw.
        3. ((high or elevated or raised) adj2 blood pressure).tw.
        4. or/1-3
        5. exp Angiotensin-Converting Enzyme Inhibitors/
        6. ((angiotensin or ACE) adj4 inhibit$).ti,ab.
        7. (captopril or enalapril).tw.
        8. 5 or 6 or 7
        9. 4 and 8
        10. limit 9 to (humans and yr="1995 - 2005")""",
        _search_hypertension,
    ),
    "statins and cholesterol, PubMed, one line": (
        """("Hydroxymethylglutaryl-CoA Reductase Inhibitors"[MeSH Terms] OR statin*[Title/Abstract]
        OR simvastatin[Title/Abstract] OR pravastatin[Title/Abstract]) AND ("Cholesterol"[Mesh:NoExp]
        OR "LDL cholesterol"[tiab:~2]) AND ("1990/01/01"[Date - Publication] :
        "2015/12/31"[Date - Publication]) NOT Review[Publication Type]""",
        _search_statins,
    ),
    "trials in ADHD, Ovid, without line breaks": (
        "1 Attention Deficit Disorder with Hyperactivity/ 2 (ADHD or hyperactiv* or attention deficit?)"
        ".ti,ab. 3 1 or 2 4 exp Child/ 5 (child$3 or p?ediatric$ or adolescen$).tw. 6 4 or 5 "
        "7 (randomi#ed or double-blind$).ti,ab. 8 and/3,6-7",
        _search_attention_deficit,
    ),
    "opioids for pain, Ovid, with counts": (
        """1     exp Analgesics, Opioid/ (98765)
        2     (opioid* or morphine).ti. (54321)
        3     exp Pain/ (345678)
        4     ((chronic or post-operative or postoperative) adj3 pain*).tw. (87654)
        5     (1 or 2) and (3 or 4) (23456)
        6     case reports.pt. or exp Neoplasms/ (4567890)
        7     5 not 6 (12345)""",
        _search_opioids,
    ),
}
