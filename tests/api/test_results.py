import pandas as pd
import pytest

from campaign.api.comparison import compare
from campaign.api.results import TrackResults
from campaign.errors import InputError
from campaign.services import runs
from campaign.services.context import Context
from tests.factories import qrels_file, run_file
from tests.judging import take_in
from tests.results import GRADES, RUNS, judged_track

QRELS = {topic: {each[0]: int(each[2]) for each in judged.split()} for topic, judged in GRADES.items()}
SCORES = {
    name.split("/")[1]: {
        topic: {each: -rank for rank, each in enumerate(ids.split())} for topic, ids in ranking.items()
    }
    for name, ranking in RUNS.items()
}


@pytest.fixture
def track(sqlite_url):
    ctx = Context.operator(sqlite_url)
    judged_track(ctx)
    yield TrackResults(ctx, "t")
    ctx.database.close()


@pytest.mark.filterwarnings("ignore:.*lacks 1 judged topic")
def test_dicts_frames_files_and_a_track_give_one_comparison(track, tmp_path):
    rows = [(tag, topic, *each) for tag, run in SCORES.items() for topic, ids in run.items() for each in ids.items()]
    frame = pd.DataFrame(rows, columns=["run", "qid", "docno", "score"])
    uploads = [qrels_file(dict(reversed(GRADES.items()))), *(run_file(name[7:], run) for name, run in RUNS.items())]
    for upload in uploads:
        (tmp_path / upload.name).write_bytes(upload.content)
    qrels, *paths = (tmp_path / upload.name for upload in uploads)
    for test in ("t", "randomisation", "tukey"):
        expected = track.compare(measure="nDCG@10", test=test)
        assert "ndcg_cut_10" in expected.attrs["method"]
        for inputs in ((QRELS, SCORES), (QRELS, frame), (qrels, paths)):
            pd.testing.assert_frame_equal(compare(*inputs, "nDCG@10", test), expected)


def test_compare_honours_the_threshold_and_refuses_one_run():
    two = {tag: SCORES[tag] for tag in ("alpha", "beta")}
    assert compare(QRELS, two, per_topic=True)["difference"].tolist() == [0.5, 0.5, 0]
    assert compare(QRELS, two, relevant_from=2)["ties"].item() == 3
    with pytest.raises(InputError, match="two runs"):
        compare(QRELS, SCORES["alpha"])


def test_a_track_gives_frames_plots_and_releases(track, tmp_path):
    runs.set_official(track._ctx, "t", "gamma", False)
    assert track.leaderboard()["rank"].tolist() == [1, 2, pd.NA]
    assert track.readiness().empty
    assert track.reusability()["runs"]["score_without_team"].tolist() == pytest.approx([1, 2 / 3, 7 / 36])
    first = track.publish()
    take_in(track._ctx, "assessor-1", {"2": "c=0"})
    assert track.publish("public").changes()["judgments"]["document"].tolist() == ["c"]
    assert (first.number, track.releases()["number"].tolist()) == (1, [1, 2])
    assert first.scores(per_topic=True).equals(track.results(1).scores(per_topic=True))
    assert first.run("beta", per_topic=True)["from_median"].tolist() == [-0.25, -0.25, 0]
    assert first.topics()["worst"].tolist() == [0.5, 0.5, 1]
    assert first.ranking("beta", 2)["grade"].tolist() == [0, 1, 0]
    assert len(first.qrels()) == 10
    first.plot("curves", "alpha", "beta").save(tmp_path / "curves.pdf")
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")
