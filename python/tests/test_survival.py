"""The time to an event, on synthetic patients, as scikit-survival and scikit-learn see it."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sksurv import metrics
from sksurv.nonparametric import cumulative_incidence_competing_risks
from sksurv.util import Surv

import nrbm

ESTIMATORS = [getattr(nrbm, name) for name in nrbm.__all__ if "Survival" in name]


def cohort(rows=600, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.normal(60, 10, rows).round(),
            "ward": random.choice(["A", "B"], rows),
            "noise": random.normal(5, 1, rows).round(2),
        }
    )
    hazard = np.exp((X.age - 60) / 12 + 0.7 * (X.ward == "B")) / 900
    event, lost = random.exponential(1 / hazard), random.uniform(1, 1500, rows)
    return X, Surv.from_arrays(event <= lost, np.ceil(np.minimum(event, lost)))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_it_scores_as_scikit_survival_does_and_survives_a_file(estimator):
    (X, y), (new, later) = cohort(), cohort(seed=1)
    model = estimator(horizon=[365, 730]).fit(X, y)
    risks = model.predict(new)
    found = metrics.concordance_index_censored(later["event"], later["time"], risks)[0]
    assert found > 0.65 and model.score(new, later) == pytest.approx(found, abs=1e-5)
    assert list(model.feature_names_in_) == list(X.columns)
    for again in nrbm.load(model.to_bytes()), pickle.loads(pickle.dumps(model)):
        assert type(again) is estimator and list(again.horizons_) == [365, 730]
        assert np.array_equal(again.predict_risk(new)[:, 0], risks)


def test_curves_agree_with_the_risks():
    X, y = cohort()
    model = nrbm.SurvivalRBM().fit(X, y)
    curves, times = model.predict_survival_function(X[:5]), [0, 100, 777]
    expected = 1 - model.predict_risk(X[:5], times)
    assert np.allclose([curve(times) for curve in curves], expected, atol=1e-3)
    hazards = model.predict_cumulative_hazard_function(X[:5], return_array=True)
    assert np.allclose(np.exp(-hazards), [curve.y for curve in curves])
    assert np.all(np.diff(hazards) >= -1e-6)
    for late in lambda: curves[0](1e5), lambda: model.predict_risk(X, 1e5):
        with pytest.raises(ValueError, match="follow-up"):
            late()


def test_searches_and_scorers_accept_it():
    X, y = cohort()
    numbers, times = X[["age", "noise"]].to_numpy(), np.arange(100, 800, 100)
    assert cross_val_score(nrbm.SurvivalNet(), numbers, y, cv=3).min() > 0.6
    for scorer, least in [
        (metrics.as_concordance_index_ipcw_scorer(nrbm.SurvivalRBM(), tau=800), 0.65),
        (metrics.as_cumulative_dynamic_auc_scorer(nrbm.SurvivalRBM(), times), 0.7),
        (metrics.as_integrated_brier_score_scorer(nrbm.SurvivalRBM(), times), -0.2),
    ]:
        # Its weights need the longest follow-up to be among the training rows.
        longest = np.argsort(y["time"])[::-1]
        split = [(longest[::2], longest[1::2])]
        search = GridSearchCV(scorer, {"estimator__n_components": [4, 8]}, cv=split)
        assert search.fit(X, y).best_score_ > least


def test_measures_are_those_of_scikit_survival():
    (X, y), (new, later) = cohort(), cohort(seed=1)
    # Packages differ over an event and a loss at the same time.
    later["time"] += np.random.default_rng(0).permutation(len(later)) / 1024
    model = nrbm.SurvivalRBM(horizon=365).fit(X, y)
    report = model.validate(new, later, horizon=[365, 730]).to_dict()
    risks = model.predict_risk(new, [365, 730]).astype(float)
    brier = metrics.brier_score(later, later, 1 - risks, [365, 730])[1]
    auc = metrics.cumulative_dynamic_auc(later, later, risks, [365, 730])[0]
    found = report["models"][0]["horizons"]
    assert [own["brier"] for own in found] == pytest.approx(brier, abs=1e-4)
    assert [own["auc"] for own in found] == pytest.approx(auc, abs=1e-4)


def test_a_competing_event_by_every_route(command):
    X, y = cohort(3000)
    ended = np.where(y["event"], np.where(X.noise > 5.3, "died", "relapse"), "alive")
    table = X.assign(days=y["time"].astype(int), status=ended)
    table.to_csv("t.csv", index=False)
    command(
        "train t.csv --label status --time days --competing died --horizon 500 -o m.nrbm"
    )
    command("predict m.nrbm t.csv -o p.csv")
    model = nrbm.SurvivalRBM(time="days", competing="died", horizon=500)
    risks = model.fit(table, "status").predict(X)
    assert np.array_equal(pd.read_csv("p.csv").risk_500.astype(np.float32), risks)
    assert np.array_equal(nrbm.load(Path("m.nrbm")).predict(X), risks)
    causes = (ended == "relapse") + 2 * (ended == "died")
    times, incidence = cumulative_incidence_competing_risks(causes, y["time"])
    assert risks.mean() == pytest.approx(incidence[1][times <= 500][-1], abs=0.015)
    assert model.score(table) > 0.7


def test_a_new_baseline_fits_another_hospital():
    (X, y), (new, sooner) = cohort(), cohort(2000, seed=1)
    sooner["time"] /= 2
    model = nrbm.SurvivalRBM(horizon=300).fit(X, y)

    def ratio(own):
        measures = own.validate(new, sooner).to_dict()["models"][0]["horizons"][0]
        return measures["calibration"]["observed_expected"]

    with pytest.raises(TypeError, match="horizon"):
        model.recalibrate(new, sooner, horizon=100)
    assert ratio(model) > 1.3
    assert ratio(model.recalibrate(new, sooner)) == pytest.approx(1, abs=0.05)


def test_studies_take_a_structured_outcome():
    X, y = cohort()
    result = nrbm.evaluate(X, y, repeats=1, horizon=365)
    assert all(own["concordance"] > 0.65 for own in result.to_dict()["models"])
    assert isinstance(result.estimator, (nrbm.SurvivalRBM, type(None)))
    factors = nrbm.stability(X, y, model="net", bootstraps=10, shuffles=19)
    assert isinstance(factors.estimators["net"], nrbm.SurvivalNet)


def test_the_outcome_in_the_frame_is_no_input():
    X, y = cohort()
    model = nrbm.SurvivalNet().fit(X.assign(time=y["time"], event=y["event"]), y)
    assert np.array_equal(model.predict(X), nrbm.SurvivalNet().fit(X, y).predict(X))


def test_what_makes_no_sense_is_named():
    X, y = cohort()
    with pytest.raises(ValueError, match="needs times"):
        nrbm.SurvivalRBM().fit(X, y["event"])
    with pytest.raises(ValueError, match="SurvivalRBM"):
        nrbm.ClassRBM().fit(X, y)
    y["time"][7] = -1
    with pytest.raises(ValueError, match="-1"):
        nrbm.SurvivalRBM().fit(X, y)
