from ridgegate import analyze
from ridgegate.evidence.cohorts import SYNTHETIC_FILE, synthetic_cohort
from ridgegate.matching.comparison import compared
from ridgegate_export.synthetic.cohort import cohort_print


def test_the_shipped_cohort_is_small_and_still_speaks_to_todays_models():
    fresh = analyze(cohort_print(3, impression=1), 500)
    members = synthetic_cohort(fresh.models).members[:10]
    scores = [compared(fresh.template, m.template, fresh.models["matcher"]).score for m in members]
    assert scores.pop(3) > 50 > max(scores)
    assert SYNTHETIC_FILE.stat().st_size < 2_000_000
