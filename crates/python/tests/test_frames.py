import pandas as pd
import polars as pl
import pytest

import evocat


def test_a_frame_holds_what_the_records_do(measured):
    frame = measured.export(frame=True)
    pd.testing.assert_frame_equal(frame, pd.DataFrame(measured.export()), check_dtype=False)
    assert (frame["batch"].dtype, frame["Pt"].dtype) == (int, float)


@pytest.mark.parametrize(
    "rework",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("id"),
        lambda frame: frame.drop(columns="id").iloc[::-1],
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"Pt": "float32", "Ni": "Float32", "support": "category"}),
        lambda frame: frame.assign(made=pd.Timestamp("2026-03-01"), checked=pd.NaT),
    ],
)
def test_a_batch_comes_back_however_it_was_reworked(campaign, rework):
    batch = campaign.ask(frame=True)
    batch["yield"] = [1.5, 2.5, None, 4.5, 5.5, 6.5]
    told = campaign.tell(rework(batch))
    assert (told["answered"], told["imported"]) == (5, 0)
    pd.testing.assert_frame_equal(campaign.export(frame=True)[batch.columns], batch)


def test_predictions_keep_the_index_and_leave_the_frame_alone(measured):
    frame = measured.export(frame=True).iloc[[4, 0, 0, 2]]
    before = frame.copy()
    predicted = measured.predict(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(predicted[frame.columns], frame)
    records = measured.predict(frame.to_dict("records"))
    assert list(predicted["yield_sd"]) == [record["yield_sd"] for record in records]
    pd.testing.assert_frame_equal(measured.predict(predicted), predicted)


def test_an_empty_frame_has_its_columns(campaign):
    assert list(campaign.export(frame=True))[:4] == ["id", "batch", "status", "support"]


def test_two_columns_of_one_name_are_refused(campaign):
    frame = pd.DataFrame([[campaign.ask(1)[0]["id"], 1, 2]], columns=["id", "yield", "yield"])
    with pytest.raises(evocat.InputError, match="both `yield`"):
        campaign.tell(frame)


def test_a_failure_can_be_written_into_a_batch(campaign):
    batch = campaign.ask(2, frame=True)
    batch.loc[0, "yield"] = "failed"
    batch.loc[1, "yield"] = 2.5
    told = campaign.tell(batch)
    assert (told["answered"], told["failed"]) == (2, 1)


def test_polars_frames_are_told_and_predicted(campaign):
    batch = pl.DataFrame(campaign.ask(), strict=False).cast({"Pt": pl.Float32})
    batch = batch.with_columns(pl.Series("yield", [1.5, 2.5, None, 4.5, 5.5, 6.5]))
    assert campaign.tell(batch)["answered"] == 5
    predicted = campaign.predict(batch)
    assert predicted.columns == [*batch.columns, "yield_mean", "yield_sd"]
