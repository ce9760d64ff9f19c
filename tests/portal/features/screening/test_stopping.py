"""The stopping rule against its published formula, and the plot beside it."""

import math
import random
from fractions import Fraction

import pytest
from scipy.stats import hypergeom

from portal.features.screening.decisions import Decision
from portal.features.screening.ledger import Ledger
from portal.features.screening.stopping import ReadingHistory, compute_p_value, count_papers_until_stop
from portal.render.screening_plot import build_recall_plot


def compute_published_p_value(labels, total_count, target_percent):
    """Return the smallest hypergeometric probability over the samples of the last 1, 2, ... `labels`."""
    found_count, p_values = sum(labels), []
    for sample_size in range(1, len(labels) + 1):
        hit_count = sum(labels[-sample_size:])
        relevant_count = math.floor(
            found_count / Fraction(target_percent, 100) - (found_count - hit_count) + 1
        )
        population_size = total_count - len(labels) + sample_size
        p_values.append(hypergeom.cdf(hit_count, population_size, relevant_count, sample_size))
    return min(p_values)


def build_ledger(*entries):
    """Return the ledger of (paper id, screener, verdict, origin) `entries`."""
    decisions = [
        Decision(index, f"  {paper_id}", paper_id, verdict, "", "", name, name, "typed", "", origin, False)
        for index, (paper_id, name, verdict, origin) in enumerate(entries)
    ]
    return Ledger(decisions, 1)


@pytest.mark.parametrize(("seed", "target_percent"), [(0, 95), (1, 95), (2, 80), (3, 99), (4, 90)])
def test_p_value_equals_published_formula(seed, target_percent):
    generator = random.Random(seed)
    labels = [generator.random() < math.exp(-index / 40) for index in range(100 + 50 * seed)]
    expected = compute_published_p_value(labels, 500, target_percent)
    assert compute_p_value(ReadingHistory(labels, 0, 500 - len(labels)), target_percent) == pytest.approx(
        expected
    )


def test_forecast_is_the_first_count_at_which_the_rule_is_met():
    labels = [True] * 40 + [False] * 30
    count = count_papers_until_stop(ReadingHistory(labels, 0, 930), 95)
    p_values = [compute_published_p_value(labels + [False] * extra, 1000, 95) for extra in (count - 1, count)]
    assert p_values[0] >= 0.05 > p_values[1]


def test_p_value_is_one_before_reading_and_zero_if_too_few_are_unread_to_miss_the_target():
    assert compute_p_value(ReadingHistory([], 0, 100), 95) == pytest.approx(1)
    assert compute_p_value(ReadingHistory([True] * 100, 0, 5), 95) == 0


def test_imported_exclusions_are_no_sample():
    ledger = build_ledger(
        ("a", "A", "include", "file"), *((str(n), "A", "exclude", "file") for n in range(900))
    )
    assert compute_p_value(ReadingHistory.from_ledger(ledger, 10), 95) == pytest.approx(1)


def test_plot_steps_at_each_paper_that_is_not_excluded():
    verdicts = ["include", "exclude", "maybe", "exclude"]
    plot = build_recall_plot(
        build_ledger(*((str(n), "A", verdict, "queue") for n, verdict in enumerate(verdicts)))
    )
    assert plot.path == "M0 100H25.00V50.00H75.00V0.00H100.00"


def test_kappa_equals_textbook_value():
    pairs = [("include", "include")] * 20 + [("include", "exclude")] * 5
    pairs += [("exclude", "include")] * 10 + [("exclude", "exclude")] * 15
    entries = [
        (str(index), name, verdict, "queue")
        for index, pair in enumerate(pairs)
        for name, verdict in zip("AB", pair, strict=True)
    ]
    assert build_ledger(*entries).measure_agreement() == [(("A", "B"), 50, 35, pytest.approx(0.4))]
