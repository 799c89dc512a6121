import threading
from pathlib import Path

import numpy as np
import pytest

import evocat


def test_a_function_runs_to_the_end_of_the_budget(campaign, measure, runner):
    seen, statuses = [], []

    def oracle(recipe):
        assert threading.current_thread() is threading.main_thread()
        seen.append(recipe)
        return {"yield": np.float64(measure(recipe))}

    status = campaign.run(oracle=oracle, progress=statuses.append)
    assert [status["done"] for status in statuses] == [6, 12, 18]
    assert status["stopped"] == "budget"
    assert status["best"][0]["yield"] == max(map(measure, seen))
    assert campaign.run(oracle) == status and len(seen) == 18
    assert campaign.predict(seen[0])[0]["yield_mean"] == pytest.approx(measure(seen[0]), abs=3)


def test_a_finished_run_leaves_its_report_and_no_notice(campaign, measure, caplog):
    best = campaign.run(measure)["best"][0]
    assert best["id"] in (campaign.dir / "report.html").read_text()
    campaign.status()
    assert caplog.messages == []


def test_an_empty_reason_beside_results_is_no_failure(campaign, measure):
    assert campaign.run(lambda recipe: {"yield": measure(recipe), "failed": ""})["done"] == 18


@pytest.mark.parametrize("exception", [ZeroDivisionError, KeyboardInterrupt, SystemExit])
def test_an_exception_loses_nothing(campaign, measure, exception, unnamed):
    calls = []

    def oracle(recipe):
        calls.append(recipe)
        if len(calls) == 9:
            raise exception
        return measure(recipe)

    with pytest.raises(exception):
        campaign.run(oracle)
    assert (campaign.status()["done"], campaign.status()["pending"]) == (8, 4)
    campaign.run(oracle)
    assert len(calls) == 19

    unbroken = evocat.Campaign("lab.toml", dir="unbroken")
    unbroken.run(measure)
    assert unnamed(campaign.export()) == unnamed(unbroken.export())


def test_an_exception_in_progress_ends_the_run(campaign, measure):
    with pytest.raises(KeyError):
        campaign.run(measure, progress=lambda status: status["no such key"])
    assert (campaign.status()["done"], campaign.status()["pending"]) == (6, 0)


@pytest.mark.parametrize("answer", [{"failed": "clogged"}, float("nan"), {"yield": None}])
def test_a_failed_recipe_spends_budget(campaign, answer):
    assert campaign.run(lambda _: answer)["failed"] == 18


@pytest.mark.parametrize(
    ("answer", "message"),
    [(None, "returned None"), ({"Yield": 1}, "lacks the objective"), ({"yield": "?"}, "no number")],
)
def test_an_unreadable_answer_spends_none(campaign, answer, message):
    with pytest.raises(evocat.InputError, match=message):
        campaign.run(lambda _: answer)
    assert campaign.status()["pending"] == 6


def test_a_trial_run_does_not_steer_the_real_one(campaign, measure):
    campaign.run(lambda recipe: recipe["Pt"])
    for step in campaign.ask, lambda: campaign.run(lambda recipe: recipe["Ni"]):
        with pytest.raises(evocat.InputError, match="fresh=True"):
            step()
    best = campaign.run(measure, fresh=True)["best"][0]
    assert best["yield"] == measure(best)


def test_results_can_be_kept_for_a_function(measured, measure):
    assert measured.run(measure, keep_results=True)["batches"] == 3


def test_the_lock_is_held_only_during_a_call(campaign, measure, runner):
    def meddle(status):
        if status["batches"] == 1:
            runner("exclude", "1", code=1)
            assert campaign.status() == status

    campaign.run(measure, progress=meddle)
    runner("exclude", "1")


def test_a_run_needs_an_oracle_and_an_end(campaign, measure):
    with pytest.raises(evocat.InputError, match=r"no \[oracle\]"):
        campaign.run()
    file = Path("lab.toml")
    file.write_text(file.read_text().replace("evaluations = 18", ""))
    with pytest.raises(evocat.InputError, match="never end"):
        campaign.run(measure)


def test_an_edited_function_is_another_oracle(campaign):
    def simulate(recipe):
        return recipe["Pt"]

    campaign.run(simulate)
    campaign.run(simulate)

    def simulate(recipe):
        return recipe["Ni"]

    with pytest.raises(evocat.InputError, match="its code was edited"):
        campaign.run(simulate)
