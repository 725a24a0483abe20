import threading
from dataclasses import replace

import pytest

from campaign.errors import InputError, NotFoundError, Problem
from campaign.services import jobs, members
from campaign.services.context import utc_now


@pytest.fixture
def owner(ctx):
    return ctx.as_user(members.add_user(ctx, "admin-1", admin=True).user_id)


def finished(owner, task):
    return jobs.get(owner, jobs.start(owner, "Work", task, "/next", "/previous", wait=60))


def test_a_task_may_report_progress_while_it_holds_the_write_lock(ctx, owner, monkeypatch):
    monkeypatch.setattr(jobs, "REPORT_SECONDS", 0.01)

    def task(ctx, progress):
        with ctx.write_installation() as work:
            progress("Storing", 1, 2)
            threading.Event().wait(0.05)
            return f"Added {members.ensure_user(work, 'new').name}."

    job = finished(owner, task)
    assert (job.state, job.message) == ("done", "Added new.")
    with pytest.raises(NotFoundError):
        jobs.get(ctx.as_user(members.add_user(ctx, "admin-2", admin=True).user_id), job.id)


def test_a_refusal_is_kept_in_brief_and_a_fault_only_in_the_log(owner, caplog):
    def refuse(ctx, progress):
        raise InputError.of(Problem("broken", "No id", line=line) for line in range(1, 101))

    problems = [Problem(*each) for each in finished(owner, refuse).problems]
    assert (len(problems), problems[0].line, problems[-1].cause) == (21, 1, "... and 80 more of this kind")
    job = finished(owner, lambda *_: {}["private detail"])
    assert (job.state, "private" in str(job.problems), "private detail" in caplog.text) == ("failed", False, True)


def test_a_job_whose_process_has_gone_silent_shows_as_interrupted(owner):
    meeting, before = threading.Barrier(2, timeout=60), set(threading.enumerate())
    job_id = jobs.start(owner, "Work", lambda *_: str([meeting.wait(), meeting.wait()]), "/", "/")
    meeting.wait()
    much_later = replace(owner, clock=lambda: utc_now() + 2 * jobs.SILENCE)
    assert ([job.id for job in jobs.running(owner)], jobs.running(much_later)) == ([job_id], [])
    assert jobs.get(much_later, job_id).problems[0][0] == "interrupted"
    started = set(threading.enumerate()) - before
    meeting.wait()
    for thread in started:
        thread.join()
    assert jobs.get(much_later, job_id).state == "done"
