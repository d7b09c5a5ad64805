"""The estimators as scikit-learn sees them."""

import inspect
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import nrbm

ESTIMATORS = [
    one
    for name in nrbm.__all__
    if hasattr(one := getattr(nrbm, name), "fit") and not hasattr(one, "predict_risk")
]


@parametrize_with_checks([estimator(n_jobs=1) for estimator in ESTIMATORS])
def test_check_estimator(estimator, check, monkeypatch):
    if check.func.__name__ == "check_classifiers_train":
        # The one expected failure: it wants `predict` to give the likeliest class, and the
        # threshold is chosen by Kappa. The rest of this check must still pass.
        likeliest = lambda self, X: self.classes_[self.predict_proba(X).argmax(axis=1)]
        monkeypatch.setattr(type(estimator), "predict", likeliest)
    if "sample_weight_equivalence" in check.func.__name__:
        # A weight is not a count of rows: the encoder and the inner folds count patients.
        with pytest.raises(AssertionError):
            check(estimator)
        return
    check(estimator)


def test_the_keywords_are_the_settings_of_the_command(command):
    flags = set(re.findall(r"--([\w-]+)", command("train --help")))
    for estimator in ESTIMATORS:
        settings = dict(nrbm._native.declared_settings(estimator._kind)).keys()
        keywords = inspect.signature(estimator).parameters.keys()
        assert {"seed", "stop_words"} < settings - {"horizon"} < keywords
        assert {key.replace("_", "-") for key in settings} < flags
        assert all(f"\n{name} : " in estimator.__doc__ for name in keywords)


def test_a_search_routes_groups_to_the_folds_and_the_fit(X, y):
    with sklearn.config_context(enable_metadata_routing=True):
        estimator = nrbm.ClassRBM(decay=0.01)
        search = GridSearchCV(
            estimator,
            {"hidden": [5, 10]},
            cv=GroupKFold(2),
            scoring="roc_auc",
            n_jobs=2,
        )
        search.fit(X.drop(columns="patient"), y, groups=X["patient"])
    assert search.best_score_ > 0.8
    best = clone(search.best_estimator_)
    assert (
        search.best_estimator_.to_bytes()
        == best.fit(X.drop(columns="patient"), y, groups=X["patient"]).to_bytes()
    )
    assert not np.array_equal(
        search.predict_proba(X), best.fit(X.drop(columns="patient"), y).predict_proba(X)
    )


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_pipeline_keeps_names(X, y, library):
    pipeline = (
        make_pipeline(nrbm.NRBM(6), LogisticRegression())
        .set_output(transform=library)
        .fit(X, y)
    )
    features = pipeline[0].transform(X)
    assert type(features).__module__.startswith(library)
    assert list(features.columns) == [f"nrbm{unit}" for unit in range(6)]
    assert list(pipeline.feature_names_in_) == list(X.columns)
    assert np.array_equal(
        pickle.loads(pickle.dumps(pipeline)).predict_proba(X), pipeline.predict_proba(X)
    )


def test_only_the_seed_changes_the_model(bars):
    fit = lambda **keywords: (
        nrbm.NRBM(200, epochs=2, batch=100, **keywords).fit(bars).to_bytes()
    )
    assert (
        fit(n_jobs=1)
        == fit(n_jobs=2)
        == fit(n_jobs=-1, random_state=0)
        != fit(random_state=1)
        == fit(seed=1)
    )
    assert (
        fit(random_state=np.random.RandomState(3))
        == fit(random_state=np.random.RandomState(3))
        != fit()
    )


def test_rbm_stands_in_for_bernoulli_rbm(bars):
    keywords = {
        "learning_rate": 0.05,
        "batch_size": 10,
        "n_iter": 20,
        "verbose": 0,
        "random_state": 0,
    }
    theirs, ours = (kind(16, **keywords).fit(bars) for kind in (BernoulliRBM, nrbm.RBM))
    assert theirs.get_params().items() <= ours.get_params().items()
    assert [ours.settings_[key] for key in ("rate", "batch", "epochs")] == [
        0.05,
        10,
        20,
    ]
    for name in (name for name in dir(theirs) if not name.startswith("_")):
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name)), name

    for name in ("components_", "intercept_hidden_", "intercept_visible_"):
        setattr(theirs, name, getattr(ours, name))
    np.testing.assert_allclose(ours.transform(bars), theirs.transform(bars), atol=1e-5)
    flipped = [
        theirs._free_energy(abs(bars - one)) - theirs._free_energy(bars)
        for one in np.eye(64)
    ]
    np.testing.assert_allclose(
        ours.score_samples(bars), np.log(expit(flipped)).sum(axis=0), atol=1e-2
    )
    ours_drawn, their_drawn = (
        one.gibbs(np.repeat(bars[:2], 2000, axis=0)) for one in (ours, theirs)
    )
    assert ours_drawn.dtype == their_drawn.dtype
    np.testing.assert_allclose(
        ours_drawn.mean(axis=0), their_drawn.mean(axis=0), atol=0.05
    )
    assert not np.array_equal(ours.gibbs(bars), ours.gibbs(bars))


@pytest.mark.parametrize("kind", [nrbm.RBM, nrbm.NRBM])
def test_partial_fit_improves_a_machine(bars, kind):
    model = kind(16).partial_fit(bars[:100])
    before = model.score_samples(bars[200:]).mean()
    for _ in range(100):
        model.partial_fit(bars[:100]).partial_fit(bars[100:200])
    assert model.score_samples(bars[200:]).mean() > 0.7 * before


def test_partial_fit_takes_a_class_that_comes_late(X, y):
    model = nrbm.ClassRBM().partial_fit(
        X[y == "no"], y[y == "no"], classes=["yes", "no"]
    )
    for _ in range(15):
        model.partial_fit(X[:180], y[:180])
    assert list(model.classes_) == ["no", "yes"]
    assert roc_auc_score(y[180:], model.predict_proba(X[180:])[:, 1]) > 0.8
    with pytest.raises(ValueError, match="not one of the model's classes"):
        model.partial_fit(X[:2], ["no", "perhaps"])
    with pytest.raises(ValueError, match="`sensitivity=` needs all the rows"):
        nrbm.ClassRBM(sensitivity=0.9).partial_fit(X, y)


@pytest.mark.parametrize(
    "classes", [(False, True), (2, 10), ("2", "10"), ("alive", "Dead"), (-1.0, 1.0)]
)
def test_probabilities_follow_the_sorted_classes(X, y, classes):
    labels = np.array(classes)[(y == "yes").to_numpy(int)]
    model = nrbm.Lasso(beta=0.01, positive=classes[1]).fit(X, labels)
    assert (
        np.array_equal(model.classes_, np.unique(labels))
        and model.classes_.dtype == labels.dtype
    )
    risk = model.predict_proba(X)[:, list(model.classes_).index(model.positive_)]
    assert roc_auc_score(y, risk) > 0.8
    assert np.array_equal(
        model.predict(X) == classes[1], risk >= np.float32(model.threshold_)
    )
    weight_of_age = model.input_coef_[
        0, [name.startswith("age") for name in model.input_names_]
    ].sum()
    assert (weight_of_age > 0) == (model.classes_[1] == classes[1])
    assert (model.coef_[0, list(X).index("age")] > 0) == (weight_of_age > 0)
    in_file = [str(one).removesuffix(".0") for one in model.classes_]
    loaded = nrbm.load(model.to_bytes())
    assert model.describe().classes == in_file == [str(one) for one in loaded.classes_]


def test_death_is_positive_and_has_one_position_by_every_route(X, y, command):
    commonest = (y == y.mode()[0]).to_numpy()
    model = nrbm.Lasso(beta=0.01).fit(X, np.where(commonest, "Dead", "alive"))
    assert model.positive_ == "Dead"
    model.export("risk.c")
    assert re.search(r"RISK_CLASS_DEAD\W+0", Path("risk.h").read_text())
    X.assign(label=np.where(commonest, "Dead", "alive")).to_csv("a.csv", index=False)
    assert (
        command.model("a.csv --label label --model lasso --beta 0.01")
        == model.to_bytes()
    )


def test_labels_may_be_missing_or_merged(X, y):
    holes = pd.Series(y == "yes", dtype="boolean").mask(X["age"] > 85)
    model = nrbm.Lasso(beta=0.01).fit(X, holes)
    assert (
        model.classes_.tolist() == [False, True]
        and model.describe().training_rows == holes.count()
    )
    merged = nrbm.Lasso(beta=0.01, positive=">60").fit(
        X[["chol"]].assign(near=X["age"] // 20), X["age"]
    )
    assert merged.classes_.tolist() == merged.describe().classes == [">60", "not >60"]
    assert (
        roc_auc_score(
            X["age"] > 60, merged.predict_proba(X.assign(near=X["age"] // 20))[:, 0]
        )
        > 0.9
    )


def test_the_third_argument_is_the_weights(X, y):
    fit = nrbm.Lasso(beta=0.01).fit
    assert fit(X, y, np.full(len(y), 2.0)).to_bytes() == fit(X, y).to_bytes()
    with pytest.raises(ValueError, match="`sample_weight`.*`groups=`"):
        fit(X, y, ["a patient"] * len(y))
    weights = np.where(y == y.iloc[0], 1.0, 7.0)
    risks = fit(X, y, weights).predict_proba(X)
    assert np.abs(risks - fit(X, y).predict_proba(X)).mean() > 0.1
    wider = X.assign(w=3 * weights)
    for given in ["w", wider["w"], 3 * weights]:
        assert np.array_equal(fit(wider, y, given).predict_proba(X), risks)


@pytest.mark.parametrize("kind", [nrbm.Lasso, nrbm.Net])
def test_selectors_choose_columns(kind):
    random, rows = np.random.default_rng(1), 600
    X = pd.DataFrame(
        {
            "same": 1.0,
            "site": random.choice(list("abcdefghijkl"), rows),
            "noise": random.lognormal(size=rows),
            "smoker": random.random(rows) < 0.4,
            "ward": random.choice(["n", "s", "e"], rows),
            "fitness": random.normal(size=rows),
        }
    )
    z = 2 * X["smoker"] + 2 * (X["ward"] == "e") - 1.2 * X["fitness"] - 1.5
    y = random.random(rows) < expit(z)
    model = kind().fit(X, y)
    assert model.coef_.shape == (1, 6) and model.coef_[0, 0] == 0
    np.testing.assert_allclose(model.coef_[0, 3:], [1, 0.95, -1.2], atol=0.35)
    assert np.array_equal(nrbm.load(model.to_bytes()).coef_, model.coef_)
    first = X.assign(y=y)[["y", *X]]
    assert np.array_equal(kind().fit(first, "y").coef_, model.coef_)
    chosen = SelectFromModel(kind(), threshold="mean").fit(X, y)
    assert list(chosen.get_feature_names_out()) == ["smoker", "ward", "fitness"]
    numbers = X.drop(columns=["site", "ward"]).astype(float)
    assert list(RFE(kind(), n_features_to_select=2).fit(numbers, y).support_) == [
        False,
        False,
        True,
        True,
    ]
    assert kind().fit(X.drop(columns="ward"), X["ward"]).coef_.shape == (3, 5)


def test_an_rbm_has_an_input_for_each_boolean_and_weights_that_can_be_set(bars):
    frame = pd.DataFrame(bars[:, :5] > 0, columns=list("abcde"))
    ours, theirs = nrbm.RBM(3, epochs=2).fit(frame), BernoulliRBM(3).fit(frame)
    assert np.array_equal(
        ours.components_, nrbm.RBM(3, epochs=2).fit(frame.to_numpy()).components_
    )
    assert ours.gibbs(frame).shape == frame.shape
    blank = nrbm.RBM()
    for name in ("components_", "intercept_hidden_", "intercept_visible_"):
        setattr(ours, name, getattr(theirs, name).copy())
        setattr(blank, name, getattr(theirs, name).copy())
    for model in (ours, theirs, blank):
        model.components_[0] = 0.5
        model.intercept_hidden_ *= 2
    for model in (
        ours,
        blank,
        nrbm.load(ours.to_bytes()),
        pickle.loads(pickle.dumps(ours)),
    ):
        np.testing.assert_allclose(
            model.transform(frame), theirs.transform(frame), atol=1e-5
        )
    assert type(nrbm.load(blank.to_bytes())) is nrbm.RBM
    assert not np.allclose(ours.partial_fit(frame).components_, theirs.components_)
    np.testing.assert_allclose(ours.components_, theirs.components_, atol=0.9)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("scale", [0.2, 30])
def test_nmf_rebuilds_rows_in_their_own_units(form, scale):
    random = np.random.default_rng(0)
    factors = random.random((200, 3)) * (random.random((200, 3)) < 0.6)
    rows = scale * factors @ random.random((3, 8))
    model = nrbm.NMF(n_components=3, init="random", max_iter=500, random_state=0)
    found = model.fit_transform(form(rows))
    rebuilt = model.inverse_transform(found)
    np.testing.assert_allclose(rebuilt, rows, atol=0.03 * scale)
    np.testing.assert_allclose(rebuilt, found @ model.components_, atol=1e-5 * scale)
    assert model.reconstruction_err_ == pytest.approx(
        np.linalg.norm(rows - rebuilt), rel=0.01
    )
    assert model.n_components_ == 3 and 1 <= model.n_iter_ <= 500
    model.components_ = 2 * model.components_
    np.testing.assert_allclose(model.transform(form(rows)), found / 2, atol=1e-3)
    raised = model.fit_transform(rows + 5)
    np.testing.assert_allclose(
        model.inverse_transform(raised), rows + 5, atol=0.03 * scale
    )
