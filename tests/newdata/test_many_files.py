"""A fitted recipe on other files: in blocks, from a sample, and on a cluster."""

import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from preplab.newdata.many_files import apply_to_files
from preplab.newdata.sampling import open_sample
from preplab.newdata.transformer import NewDataTransformer
from preplab.reading import grid
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from tests.browser.driver import free_port
from tests.helpers import (
    FILL,
    ONE_HOT,
    ROOT,
    STARTERS,
    command,
    fresh_path,
    lists,
    recipe_file,
    run,
    save,
    shop,
)

TRAIN = "id,size,zone,y\n1,10.5,01,a\n2,20,02,b\n3,60,02,a\n"
SIMPLE = {"target": {"column": "y", "encode": True}, "impute": FILL, "encode": ONE_HOT}
JOB = {
    "target": {"column": "price"},
    **STARTERS,
    "outliers": {"action": "flag", "n_estimators": 10},
}


def applied(found, *files, name="out.parquet"):
    out = fresh_path(name)
    result = apply_to_files(
        NewDataTransformer.of(found), [Source(save(file)) for file in files], out
    )
    return pd.read_parquet(out), result


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_CELLS", 900)


def test_one_row_in_another_dialect_gets_training_types_and_values():
    table, _ = applied(run(TRAIN, **SIMPLE), "New rows\n\nZONE;extra;Size\n02;x;1,5\n")
    assert lists(table) == {"zone_01": [0], "zone_02": [1], "size": [1.5]}


def test_what_is_new_is_reported_and_no_row_is_lost():
    table, result = applied(
        run(TRAIN, **SIMPLE), "id,size,zone,y\nA7,900,09,b\n8,,01,\n9,soon,01,a\n"
    )
    assert lists(table[["id", "size", "y"]]) == {
        "id": ["A7", "8", "9"],
        "size": [900, 20, 20],
        "y": [1, None, 0],
    }
    row = result.drift.table(result.baselines).set_index("Column")
    assert row.loc["size", ["Out of range", "New gaps", "Unreadable"]].tolist() == [1, 2, 1]
    assert row.loc["zone", ["Unseen levels", "Unseen examples"]].tolist() == [1, "09"]


def test_a_shift_is_told_from_chance():
    found, new = run(shop(1000)), shop(200, seed=1).drop(columns="id")
    assert not any("shifted" in remark for remark in applied(found, new)[1].remarks)
    assert "shifted in `age`." in applied(found, new.assign(age=new["age"] + 15))[1].remarks[-1]


def test_a_missing_feature_is_named_with_its_file():
    with pytest.raises(PrepError, match=r"`data.csv`: The file lacks `zone`"):
        applied(run(TRAIN, **SIMPLE), "size\n1\n")


def test_blocks_and_many_files_give_what_the_whole_table_does(tiny_blocks):
    found, new = run(shop(), **JOB), shop(900, seed=1)
    expected = found.fitted_recipe().apply(run(new).table.frame)
    text = "Title\n" + new[:410].to_csv(index=False, sep=";", decimal=",") + "\nSource: us\n"
    table, _ = applied(found, text, new[410:].to_parquet(row_group_size=250))
    pd.testing.assert_frame_equal(table, expected.astype({"id": "int64"}))


def test_day_order_is_settled_by_late_rows(tiny_blocks):
    table, _ = applied(
        run("day,x\n2024-01-01,1\n"), "day,x\n" + "01/02/2024,1\n" * 700 + "28/02/2024,1\n"
    )
    assert table["day"].dt.month.eq(2).all()


def test_a_late_fault_leaves_no_output(tiny_blocks):
    out, new = fresh_path("out.csv"), save("size,zone\n" + "1.5,01\n" * 900 + "1,2,3,4,5\n")
    status, _, err = command(
        "apply", recipe_file(**SIMPLE), new, "--fit", save(TRAIN), "--out", out
    )
    assert status == 1 and "line 902" in err and not list(out.parent.iterdir())


def test_sample_is_uniform_seeded_and_in_order(tiny_blocks):
    source = Source(save(pd.DataFrame({"n": range(6000), "x": 1.5})))
    first, again, other = (
        open_sample(source, Recipe.of(seed=s), 600).table.frame["n"] for s in (1, 1, 2)
    )
    assert first.equals(again) and not first.equals(other) and first.is_monotonic_increasing
    assert len(first) == 600 and np.histogram(first, 6)[0].min() > 70


def test_a_folder_in_gives_a_folder_of_parts_out():
    folder, out = save(shop(20), "a.csv").parent, fresh_path("parts")
    shop(30).drop(columns="price").to_parquet(folder / "b.parquet", row_group_size=10)
    words = [
        "apply",
        recipe_file(**JOB),
        folder,
        "--fit",
        save(shop()),
        "--fit-rows",
        100,
        "--out",
        out,
    ]
    assert command(*words)[0] == 0
    assert len(list(out.iterdir())) == 4 and pd.read_parquet(out)["price"].count() == 20
    assert "in use" in command(*words)[2]


def test_an_empty_row_group_gives_no_part():
    table, new, out = pa.table({"x": [1.5, 2.5]}), fresh_path("new.parquet"), fresh_path("parts")
    with pq.ParquetWriter(new, table.schema) as writer:
        for part in (table.slice(0, 0), table, table.slice(0, 0), table):
            writer.write_table(part)
    assert command("apply", recipe_file(), new, "--fit", save("x\n1.5\n"), "--out", out)[0] == 0
    assert pd.read_parquet(out)["x"].tolist() == [1.5, 2.5] * 2


def test_what_a_killed_command_left_does_not_block_the_folder():
    out, data = fresh_path("parts"), save("x\n1.5\n")
    (out / ".partial-abcd1234").mkdir(parents=True)
    assert command("apply", recipe_file(), data, "--fit", data, "--out", out)[0] == 0
    assert pd.read_parquet(out)["x"].tolist() == [1.5]


def test_a_late_text_in_one_file_makes_a_kept_column_text_in_all():
    late = "id,size,zone\n" + "7,1.5,01\n" * 1200 + "A8,1.5,01\n"
    table, result = applied(run(TRAIN, **SIMPLE), "id,size,zone\n5,1.5,01\n", late, name="parts")
    assert table["id"].tolist() == ["5", *["7"] * 1200, "A8"] and not result.drift.strays


@pytest.fixture
def cluster():
    from distributed import Client

    address = f"tcp://127.0.0.1:{free_port()}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = ["scheduler", "--port", address.rpartition(":")[2]]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny"]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *local], cwd=ROOT, stderr=subprocess.DEVNULL
        )
        for words in (scheduler, worker, worker)
    ]
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[0], processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_dask_survives_a_killed_worker_and_explains_a_lost_scheduler(cluster):
    address, scheduler, worker = cluster
    new = [save(shop(4000, seed=1).to_parquet(row_group_size=200)), save(shop(50, seed=2))]
    words = ["apply", recipe_file(**JOB), *new, "--fit", save(shop()), "--out"]
    local, calm, rough, lost = (fresh_path("parts") for _ in range(4))
    assert command(*words, local)[0] == 0 == command(*words, calm, "--scheduler", address)[0]
    parts_at_death = []

    def kill_midway(process, out):
        deadline = time.monotonic() + 60
        while len(parts := list(out.parent.rglob("part-*"))) < 3 and time.monotonic() < deadline:
            time.sleep(0.005)
        process.kill()
        parts_at_death.append(len(parts))

    killer = threading.Thread(target=kill_midway, args=(worker, rough))
    killer.start()
    status, _, err = command(*words, rough, "--scheduler", address)
    killer.join()
    assert status == 0 and 3 <= parts_at_death[0] < 21, err
    for folder in (calm, rough):
        assert len(list(folder.iterdir())) == 21
        pd.testing.assert_frame_equal(pd.read_parquet(folder), pd.read_parquet(local))

    killer = threading.Thread(target=kill_midway, args=(scheduler, lost))
    killer.start()
    status, _, err = command(*words, lost, "--scheduler", address)
    killer.join()
    assert status == 1 and "was lost" in err and not lost.exists()
