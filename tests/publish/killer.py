"""Kill a run at each line that publishing executes, and check what is left.

A program of its own, as it forks, which is unsafe in a process that has started threads.
"""

import os
import shutil
import signal
import sys
import traceback
from itertools import count
from pathlib import Path

from report_gen import report
from report_gen.pipeline import run
from report_gen.publish import disk
from report_gen.publish.manifest import Manifest
from tests.publish.monthly import Job, snapshot


def in_child(action, *arguments):
    if (child := os.fork()) == 0:
        try:
            action(*arguments)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def die_at(step, job):
    steps = count()

    def trace(frame, event, argument):
        if frame.f_code.co_filename != disk.__file__:
            return None
        if event == "line" and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    sys.settrace(trace)
    job.run(format="pdf")


def main(job):
    audit_file = job.folder / "computed.json"
    assert in_child(lambda: audit_file.write_bytes(job.run(period=None).audit.to_json())) == 0
    earlier, new = job.out / "churn-2027-01-01", job.out / "churn-2027-01-01-r2"
    before = snapshot(earlier)
    # The audit and its drawing write nothing, so they are done once rather than at every kill.
    audit = run.Audit.load(audit_file)
    run.run_audit = lambda *arguments, **options: audit
    report.render = lambda audit, format, templates: audit.to_json()
    versions = run.installed_versions()
    run.installed_versions = lambda: versions
    for step in count():
        status = in_child(die_at, step, job)
        assert status in (0, -signal.SIGKILL)
        assert job.folders() in ([earlier.name], [earlier.name, new.name])
        assert not new.exists() or Manifest.load(new).changes_in(new) == []
        left = "whole" if new.exists() else "absent"
        assert job.publish(format="pdf") == new
        assert list(job.out.glob(".*.partial")) == []
        assert snapshot(earlier) == before
        shutil.rmtree(new)
        if status == 0:
            return
        print(left, flush=True)


if __name__ == "__main__":
    main(Job(Path(sys.argv[1])))
