import pandas as pd
import pytest

import secs_core as sc


@pytest.fixture
def study():
    study = sc.Study(["=a", "left", "right"], seed=0)
    study.run(min, 12)
    return study


def test_it_replaces_its_own_earlier_export_and_voters_stay_text(study, tmp_path):
    study.export(path := tmp_path / "votes.csv")
    study.tell(study.ask("=1+1"), None)
    for _ in range(2):
        study.export(path)
    assert pd.read_csv(path)["voter"].tolist()[-1] == "'=1+1"
    assert sc.read_votes(path, fill=0.5).counts.sum() == 2 * 13
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "content",
    [b"name,marks\nAda,9\n", b"left,right,winner,round\nx,y,tie,1\n", b"\xff\xfe\0", b"\n"],
)
def test_another_file_is_replaced_only_on_request(study, tmp_path, content):
    (path := tmp_path / "votes.csv").write_bytes(content)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        study.export(path)
    assert path.read_bytes() == content
    study.export(path, overwrite=True)
    assert len(pd.read_csv(path)) == 12


def test_another_studys_votes_on_the_same_items_are_kept_beside_it(study, tmp_path):
    study.export(path := tmp_path / "votes.csv")
    before = path.read_bytes()
    with pytest.warns(UserWarning, match=r"now in votes\.1\.csv"):
        sc.Study(study.labels, history=path).export(path)
    assert (tmp_path / "votes.1.csv").read_bytes() == before != path.read_bytes()


def test_a_failed_export_leaves_the_last_good_one(study, tmp_path, monkeypatch):
    study.export(path := tmp_path / "votes.csv")
    before = path.read_bytes()

    def full_disk(table, target, **_):
        target.write_text("left,ri")
        raise OSError("no space left")

    monkeypatch.setattr(pd.DataFrame, "to_csv", full_disk)
    with pytest.raises(OSError, match="no space"):
        study.export(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
