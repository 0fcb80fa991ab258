import json
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from appyard.orchestrator.browser.counters import Counters

hits = st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 4)))


@given(hits, st.randoms(use_true_random=False))
def test_reports_add_up_in_any_order_and_however_often_they_arrive(hits, random):
    totals, reports = Counter(), []
    for realm, counter in hits:
        totals[realm, counter] += 1
        reports += [{"realm": realm, "counts": [counter, totals[realm, counter]]}] * random.randint(
            1, 2
        )
    random.shuffle(reports)
    counters, risen = Counters(5), Counter()
    for report in reports:
        counters.add(json.dumps([report]))
        risen.update(counters.take())
    assert risen == Counter(counter for _, counter in hits)


def test_what_a_page_makes_up_is_ignored():
    counters = Counters(2)
    for text in ("{", "[1]", '[{"realm": "a", "counts": [-1, 1, 2, 1, 0, -5, 1]}]'):
        counters.add(text)
    assert counters.take() == {}
