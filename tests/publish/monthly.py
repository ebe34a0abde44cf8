"""A small monthly job, as a user would set it up: a table, `audit.toml` and an output folder."""

import hashlib
import json
import random

from report_gen.pipeline.run import run
from report_gen.pipeline.sources import Sources
from report_gen.settings import load_settings

PASSWORD = "correct-horse-battery"


class Job:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "scored.csv"
        self.out = folder / "reports"
        self.score = 'score = "prob"'
        self.tables = ""
        self.mail = {
            "host": "127.0.0.1",
            "username": "reports",
            "sender": "Risk, Models <reports@example.com>",
            "to": ["owner@example.com", "Dirección <board@example.com>"],
        }
        self.export("2026-12")

    def export(self, *months, seed=0):
        lines = ["day,bought,prob,shop"]
        for month in months:
            draw = random.Random(f"{month} {seed}")
            for row in range(200):
                prob = round(draw.random(), 3)
                bought = int(draw.random() < prob)
                lines.append(f"{month}-{row % 28 + 1:02},{bought},{prob},{draw.choice('AB')}")
        self.data.write_text("\n".join(lines) + "\n")

    def config(self):
        mail = "\n".join(f"{key} = {json.dumps(value)}" for key, value in self.mail.items())
        path = self.folder / "audit.toml"
        path.write_text(
            'data = "scored.csv"\nout = "reports"\nname = "churn"\noutcome = "bought"\n'
            f'{self.score}\ngroups = ["shop"]\ndate = "day"\n{self.tables}\n[mail]\n{mail}\n'
        )
        return path

    def settings(self, **options):
        return load_settings({"format": "json", "period": "2026-12", **options}, self.config())

    def run(self, **options):
        settings = self.settings(**options)
        return run(Sources.named_in(settings), settings)

    def publish(self, **options):
        """Runs, and returns the run folder."""
        return self.run(**options).files[0].parent

    def folders(self):
        return sorted(path.name for path in self.out.glob("[!.]*"))


def snapshot(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def edit(path, change):
    stored = json.loads(path.read_text())
    change(stored)
    path.write_text(json.dumps(stored))


def forge(folder, change):
    """Edits a run's audit, and its manifest to match."""
    stored = folder / "audit.json"
    edit(stored, change)
    edit(folder / "manifest.json", lambda m: m["outputs"].update({stored.name: sha256(stored)}))


def failure(job, **options):
    """Sends, expects the report to be kept, and returns the message."""
    published = job.run(send=True, **options)
    assert published.exit_code == 6
    assert all(path.is_file() for path in published.files)
    return published.mail_error
