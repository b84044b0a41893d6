"""More cores give the same result, and leave no thread behind."""

import pytest
from support import grown, one, random_table, swipl

from pyid3 import DataError, TreeClassifier, query

THREADS = "aggregate_all(count, (thread_property(_T, status(_)), \\+ is_engine(_T)), Count)"


@pytest.fixture(autouse=True)
def no_thread_is_left():
    query("true")  # Python's own thread is attached after its first goal
    before = one(THREADS)
    yield
    assert one(THREADS) == before


@pytest.mark.parametrize("seed", range(6))
def test_small_gives_the_same_tree(seed):
    table = random_table(seed, rows=45)
    alone = grown(table, algorithm="small")
    assert grown(table, algorithm="small", jobs=[2, -1][seed % 2]) == alone


@pytest.mark.parametrize("seed", range(4))
def test_folds_give_the_same_report(seed):
    goal, data = "cross_validate(Data, Report, [jobs(Jobs)])", random_table(seed, rows=45).term()
    assert one(goal, Data=data, Jobs=2) == one(goal, Data=data, Jobs=1)


def test_a_saved_model_does_not_depend_on_jobs(tmp_path):
    for jobs in 1, 2:
        TreeClassifier(jobs=jobs).fit(random_table(0)).save(tmp_path / f"{jobs}.pl")
    assert (tmp_path / "1.pl").read_text() == (tmp_path / "2.pl").read_text()


def test_a_mistake_in_a_fold_is_reported():
    with pytest.raises(DataError, match="nowhere"):
        query(
            "cross_validate(Data, _, [jobs(2), costs([nowhere = 3])])",
            Data=random_table(0, rows=45).term(),
        )


def test_work_is_shared_and_a_busy_thread_is_stopped():
    printed = swipl(
        """
        use_module(library(pyid3/workers)), set_prolog_flag(cpu_count, 3),
        assertz((who(Wait, Me) :- sleep(Wait), thread_self(Me))),
        parallel_maplist(3, who, [0.3, 0.3, 0.3], Threads),
        sort(Threads, [_, _|_]),
        assertz((stuck(_, _) :- thread_self(main), sleep(0.2), throw(oops))),
        assertz((stuck(_, _) :- repeat, fail)),
        catch(parallel_maplist(3, stuck, [a, b, c], _), Ball, print(Ball))
    """,
        timeout=60,
    )
    assert printed == "oops"
