"""Small inputs and tracks for tests."""

from campaign.formats.streams import Upload
from campaign.formats.topics import Topic
from campaign.services import submissions, topics, tracks


def run_file(tag, ranking):
    """A run from `{"1": "a b c"}`, with falling scores; `a=5` sets one."""
    lines = []
    for topic, documents in ranking.items():
        for rank, entry in enumerate(documents.split(), 1):
            document, _, score = entry.partition("=")
            lines.append(f"{topic} Q0 {document} {rank} {score or 1000 - rank} {tag}\n")
    return Upload(f"{tag}.run", "".join(lines).encode())


def qrels_file(grades):
    """Qrels from `{"1": "a=1 b=0"}`."""
    lines = (f"{topic} 0 {each.replace('=', ' ')}\n" for topic, judged in grades.items() for each in judged.split())
    return Upload("qrels.txt", "".join(lines).encode())


def submit(ctx, tag, ranking, team="team-a", track="t", **terms):
    given = submissions.Submission(run_file(tag, ranking), team)
    return submissions.submit(ctx, track, [given], submissions.Terms(**terms)).receipts[0]


def make_track(ctx, name="t", *, topic_ids=("1", "2"), runs=None, phase="open", **settings):
    """A track in `phase` (draft, open or closed). `runs` maps a tag, or `team/tag`, to a ranking as for `run_file`."""
    tracks.create(ctx, name, **settings)
    records = [Topic(each, {"title": f"Title {each}", "narrative": f"Narrative {each}"}) for each in topic_ids]
    topics.load(ctx, name, records)
    if phase != "draft":
        tracks.open_track(ctx, name)
    for key, ranking in (runs or {}).items():
        team, _, tag = key.rpartition("/")
        submit(ctx, tag, ranking, team or f"team-{tag}", name)
    if phase == "closed":
        tracks.close_track(ctx, name)
    return name
