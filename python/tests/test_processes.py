"""Errors, warnings, progress, signals, threads and `fork`."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings

import joblib
import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import nrbm
from nrbm._threads import threads

# Without Ctrl-C, none of these would end for hours.
ENDLESS = """
import signal, numpy as np, nrbm
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).random((2000, 50), np.float32)
try:
    {}
except KeyboardInterrupt:
    print(nrbm.NRBM(2, epochs=1).fit(X).transform(X).shape)
"""


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"rate": -1}, "rate is -1"),
        ({"hidden": 2.5}, "hidden is `2.5`, but must be a whole number"),
        ({"numbers": "steps"}, "one of .*bins"),
        ({"positive": "maybe"}, "`positive=` takes some of"),
        ({"ignore": ["agee"]}, "age"),
        ({"hidden": 5, "n_components": 6}, "are one setting"),
        ({"threshold": 0.5, "sensitivity": 0.9}, "give only one"),
        ({"n_jobs": 0}, "`n_jobs=`"),
    ],
)
def test_an_error_names_the_keyword(X, y, keywords, words):
    model = nrbm.ClassRBM(**keywords)
    with pytest.raises(ValueError, match=words) as caught:
        model.fit(X, y)
    assert "--" not in str(caught.value)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_errors_have_pythons_classes(X, y):
    with pytest.raises(
        TypeError, match=r"Lasso\(\) got an unexpected keyword argument 'hidden'"
    ):
        nrbm.Lasso(hidden=3)
    with pytest.raises(TypeError, match="hiden"):
        nrbm.evaluate(X, y, hiden=3)
    with pytest.raises(FileNotFoundError, match="absent.nrbm"):
        nrbm.load("absent.nrbm")
    model = nrbm.Lasso(beta=0.01).fit(X, y)
    with pytest.raises(ValueError, match="the model needs `age`"):
        model.predict(X.drop(columns="age"))
    with pytest.raises(ValueError, match="checksum|damaged|cut short"):
        nrbm.load(model.to_bytes().replace(b"chol", b"CHOL"))
    with pytest.raises(OSError, match="absent"):
        model.save("absent/risk.nrbm")
    with pytest.raises(ValueError, match="`format=`"):
        model.export("risk.onnx")
    assert os.listdir() == []


def test_a_warning_names_the_keyword_at_the_users_line(X, y):
    with pytest.warns(nrbm.NRBMWarning) as caught:
        model = nrbm.Lasso(beta=0.01).fit(X, y.map({"yes": "red", "no": "blue"}))
    assert any("`positive=` names another" in str(one.message) for one in caught)
    assert {one.filename for one in caught} == {__file__}
    with pytest.warns(nrbm.NRBMWarning, match="unseen.*`ward`"):
        model.predict(X.assign(ward="Z"))
    with warnings.catch_warnings(action="error"):
        model.predict(X)


@pytest.mark.parametrize(
    "job",
    [
        "nrbm.NRBM(epochs=10**6, verbose=1).fit(X)",
        "nrbm.ClassRBM(epochs=10**6, verbose=1).fit(X, X[:, 0] > 0.5)",
        "nrbm.evaluate(X, X[:, 0] > 0.5, epochs=10**6, verbose=1)",
    ],
)
def test_a_long_job_shows_a_bar_and_stops_at_ctrl_c(job):
    line = [sys.executable, "-W", "ignore", "-c", ENDLESS.format(job)]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            assert child.stderr.read(2) == b"\r["
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=300)[0] == b"(2000, 2)\n"
        finally:
            child.kill()


def test_other_threads_run_during_a_fit(bars):
    """The fit is endless unless another thread gets to send the signal."""

    def stop(*_):
        raise TimeoutError

    earlier = signal.signal(signal.SIGUSR1, stop)
    is_fitting, data = (
        threading.Event(),
        nrbm._native.Dataset(nrbm._rows.rows_of(bars, None, None, {})),
    )
    sender = threading.Thread(
        target=lambda: is_fitting.wait() and os.kill(os.getpid(), signal.SIGUSR1)
    )
    sender.start()
    with pytest.raises(TimeoutError):
        nrbm._native.Model.fit(
            data, "nrbm", [("epochs", "1000000")], (1, lambda *_: is_fitting.set())
        )
    sender.join()
    signal.signal(signal.SIGUSR1, earlier)


def test_no_bar_is_drawn_for_nobody(bars, capfd):
    nrbm.NRBM(epochs=2).fit(bars)
    assert capfd.readouterr() == ("", "")


def on_two_threads(rows):
    return nrbm.NRBM(200, epochs=1, batch=100, n_jobs=2).fit(rows)


@pytest.mark.filterwarnings("ignore:This process.*multi-threaded")
def test_a_forked_child_fits_the_same_model(bars):
    model = on_two_threads(bars)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (
            pool.apply_async(on_two_threads, [bars]).get(300).to_bytes()
            == model.to_bytes()
        )
    assert np.array_equal(
        pickle.loads(pickle.dumps(model)).transform(bars), model.transform(bars)
    )


def test_joblibs_count_of_jobs_limits_the_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    assert threads(None) is None
    for settings, expected in [
        ({"backend": "threading", "n_jobs": 1}, 1),
        ({"backend": "threading"}, None),
        ({"prefer": "threads"}, None),
        ({"n_jobs": 3}, 3),
        ({"n_jobs": 200}, None),
    ]:
        with joblib.parallel_config(**settings):
            assert (threads(None), threads(2)) == (expected, 2), settings
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with joblib.parallel_config(n_jobs=3):
        assert threads(None) == 2
