"""The other learners: Weka's J48, scikit-learn's tree and chefboost."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.measure import command_seconds, in_new_process, median_seconds, seconds

JAVA = ["java", "-Xss64m", "-cp", os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")]


def j48_seconds(frame):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        _write_arff(frame, path)
        timer = Path(__file__).with_name("J48Timer.java")
        return float(subprocess.run([*JAVA, timer, path], check=True, capture_output=True).stdout)


def _write_arff(frame, path):
    lines, columns = ["@relation table"], {}
    for index, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "fi":
            columns[index], kind = column, "numeric"
        else:
            codes, values = pd.factorize(column, sort=True)
            columns[index] = pd.Series(codes, dtype="Int64").mask(codes < 0)
            kind = "{" + ",".join(map(str, range(max(1, len(values))))) + "}"
        lines.append(f"@attribute a{index} {kind}")
    path.write_text("\n".join([*lines, "@data\n"]))
    pd.DataFrame(columns).to_csv(path, mode="a", header=False, index=False, na_rep="?")


def j48_command_seconds(path):
    return command_seconds(*JAVA, "weka.classifiers.trees.J48", "-no-cv", "-t", path)


def sklearn_seconds(frame):
    """Unpruned, and with the one-hot encoding not timed."""
    X, y = pd.get_dummies(frame.iloc[:, :-1]).to_numpy("float32"), frame.iloc[:, -1].to_numpy()
    return median_seconds(lambda: DecisionTreeClassifier(criterion="entropy").fit(X, y))


def chefboost_seconds(frame):
    """One C4.5 fit at its default depth limit of 5, or None if it fails."""
    return in_new_process(_chefboost_seconds, frame)


def _chefboost_seconds(frame):
    from chefboost import Chefboost

    frame = pd.DataFrame(
        {
            f"a{index}": each if each.dtype.kind in "fi" else each.fillna("?").astype(object)
            for index, (_, each) in enumerate(frame.items())
        }
    )
    config = {"algorithm": "C4.5", "enableParallelism": False}
    # It writes its tree as a module in the current folder, and imports it.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.path.insert(0, folder)
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                return seconds(lambda: Chefboost.fit(frame, config, frame.columns[-1], silent=True))
        except Exception as error:
            print(f"chefboost failed: {error}", file=sys.stderr)
            return None
