"""What a release promises: its public names, and the files that users stored with it.

To pin a release, run this file with that release installed: `python pinning.py FOLDER`.
"""

import inspect
import json
import pickle
import shutil
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path

import click
import numpy as np
import pandas as pd

import pyid3
from pyid3 import QueryBrowser, RuleListClassifier, TreeClassifier, query, read_table
from pyid3.apps.browse.server import create_app
from pyid3.apps.browse.store import Shelf
from pyid3.apps.cli import main
from pyid3.reason import answers

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def parameters(function):
    """Those that may be given by position, in order, and then all that have a name."""
    found = inspect.signature(function).parameters.values()
    return {
        "positional": [each.name for each in found if each.kind <= each.POSITIONAL_OR_KEYWORD],
        "named": [each.name for each in found if each.kind != each.VAR_KEYWORD],
        "required": [each.name for each in found if each.default is each.empty],
    }


def python_names():
    public = {name: getattr(pyid3, name) for name in pyid3.__all__}
    public |= {name: each for name, each in vars(answers).items() if is_dataclass(each)}
    names = {}
    for name, each in public.items():
        is_error = inspect.isclass(each) and issubclass(each, Exception)
        names[name] = None if is_error else parameters(each)
        if inspect.isclass(each):
            own = [kind for kind in each.__mro__ if kind.__module__.startswith("pyid3")]
            members = {member for kind in own for member in vars(kind) if member[0] != "_"}
            members |= {field.name for field in fields(each)} if is_dataclass(each) else set()
            for member in sorted(members):
                found = getattr(each, member, None)
                ours = inspect.isfunction(found) and not member.startswith("set_")
                names[f"{name}.{member}"] = parameters(found) if ours else None
    return {name: each for name, each in names.items() if "._" not in f".{name}"}


def command_flags():
    return {
        f"{name} {flag}": list(getattr(option.type, "choices", ()))
        for name, command in main.commands.items()
        for option in command.params
        for flag in (
            [*option.opts, *option.secondary_opts]
            if isinstance(option, click.Option)
            else [f"#{command.params.index(option) + 1}"]
        )
    }


def predicates():
    goal = (
        "use_module(library(pyid3/apps/shell), []), member(Module, [pyid3, pyid3_shell]),"
        "module_property(Module, exports(_All)), member(Name/Arity, _All)"
    )
    return sorted("{Module}:{Name}/{Arity}".format(**each) for each in query(goal))


def routes():
    rules = create_app(Shelf(None, {})).url_map.iter_rules()
    return sorted(f"{method} {rule}" for rule in rules for method in rule.methods & {"GET", "POST"})


def loans():
    """A column of each type that a frame may have, and a class that needs them all."""
    rng = np.random.RandomState(0)  # whose stream NumPy never changes

    def pick(*values):
        return [values[index] for index in rng.randint(len(values), size=400)]

    start = pd.Timestamp("2024-01-01")
    X = pd.DataFrame(
        {
            "id": range(400),
            "job": pick("nurse", "it's", " cook ", "Zulässig", None),
            "debt": pick(0.5, 12.25, 40, 1e-7, None),
            "limit": pick(3, 20, 50),
            "vip": pick(True, False),
            "day": start + pd.to_timedelta(pick(0, 9, 40), "D"),
            "at": (start + pd.to_timedelta(pick(1, 7, 30), "h")).tz_localize("Asia/Tokyo"),
            "wait": pd.to_timedelta(pick(5, 90, 4000), "s"),
            "size": pd.Categorical(pick("S", "M", "L"), ["S", "M", "L"], ordered=True),
            "card": pick(4111111111111111, 12345678901234567, 7),
        }
    )
    points = [
        X.job == " cook ",
        X.debt < X.limit,
        X.vip,
        X.day > start,
        X["at"].dt.hour > 6,
        X.wait > pd.Timedelta("1min"),
        X["size"] > "S",
        X.card > 10**16,
    ]
    return X, sum(each.astype(int) for each in points)


def fitted():
    X, points = loans()
    reading = {"ignore": "id", "nominal": "card"}
    words = np.where(points > 4, "approve", np.where(points > 3, "refer", "refuse"))
    surrogates = {"unknown_partitioning": "surrogate", "unknown_classifying": "surrogate"}
    branches = {"unknown_partitioning": "branch", "unknown_classifying": "branch"}
    return {
        "c45": TreeClassifier(**reading).fit(X, words),
        "dix": TreeClassifier("dix", max_depth=4, **reading, **branches).fit(X, points > 4),
        "auto": TreeClassifier("auto", score="gini", **reading).fit(X, points // 3),
        "surrogates": TreeClassifier(max_depth=3, **reading, **surrogates).fit(X, points / 1),
        "rules": RuleListClassifier(splits="subsets", **reading).fit(X, words),
    }


def answers_of(model, X):
    return {
        "text": str(model),
        "labels": model.predict(X).tolist(),
        "probabilities": model.predict_proba(X).round(12).tolist(),
    }


def pin(folder):
    def run(*arguments):
        main(list(map(str, arguments)), standalone_mode=False)

    rows, stored = loans()[0][:60], {}
    for name, model in fitted().items():
        model.save(folder / f"{name}.pl")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        stored[name] = answers_of(model, rows)
    query(
        "load_examples(golf, _D), induce(_D, _T, [algorithm(id3)]),"
        "tree_model(_T, _D, _M, [algorithm(id3)]), save_model(File, _M)",
        File=str(folder / "by-prolog.pl"),
    )
    with QueryBrowser("golf") as browser:
        for row, label in enumerate(read_table("golf").target.cells()):
            browser.mark(row, label == "yes")
        browser.save(folder / "by-browsing.pl")
    shutil.copy(EXAMPLES / "credit.pl", folder / "knowledge.pl")
    shutil.copy(EXAMPLES / "credit.csv", folder / "credit.csv")
    knowledge = "--background", folder / "knowledge.pl"
    run("learn", folder / "credit.csv", *knowledge, "-o", folder / "with-background.pl")
    (folder / "sales.csv").write_text(
        "town;price;sold;ok\nKöln;1.234,50 €;31.01.2024;ja\nUlm;-;01.02.2024;nein\n", "utf-8"
    )
    run("convert", folder / "sales.csv", folder / "sales.terms", "--missing", "-")
    (folder / "sales.csv").unlink()
    interface = {
        "python": python_names(),
        "flags": command_flags(),
        "predicates": predicates(),
        "routes": routes(),
    }
    for name, parts in ("interface", interface), ("answers", stored):
        (folder / f"{name}.json").write_text(_an_entry_to_a_line(parts), "utf-8")


def _an_entry_to_a_line(parts):
    def section(part):
        if isinstance(part, list):
            return json.dumps(part, indent=2)
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())
        return "{\n" + ",\n".join(lines) + "\n}"

    return "{" + ",\n".join(f'"{name}": {section(part)}' for name, part in parts.items()) + "}\n"


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
