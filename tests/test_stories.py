import pytest

from tests.support.stories import score


# clinic and editor are left out: nothing is tuned on them, so that their scores stay honest.
@pytest.mark.parametrize(
    "name", ["teacher", "studio", "lab", "developer", "trader", "restaurant", "recruiter", "designer"]
)
def test_three_weeks_of_one_persons_work(machine, name):
    result = score(machine, name)
    assert result.right_status >= result.pains - 1
    assert result.false_pains <= 1
    assert result.answered >= 0.85 * result.questions
    assert result.rules_proposed >= 0.8 * result.rules
    assert result.forbidden_proposals == 0
