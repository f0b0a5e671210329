"""The Python side of runtime/report.cjs: the same events, for src/test-runners/events.ts."""
import json
import os
import time

VARIABLE = "ANGRY_RALPH_TEST_RUN"


def start(runner):
    """Opens this process's report. None if a runner has done so already: this one was started by a test."""
    return Report(runner, json.loads(os.environ[VARIABLE])) if VARIABLE in os.environ else None


class Report:
    def __init__(self, runner, run):
        self.run = run
        self.only = run.get("only")
        name = "%d-%d.jsonl" % (time.time() * 1000, os.getpid())
        # Held open, since tests replace `open`, and even the file system.
        self.file = open(os.path.join(run["reports"], name), "ab", buffering=0)
        self.emit("start", runner=runner, cwd=os.getcwd())
        self.restore_environment()

    def emit(self, kind, dumps=json.dumps, **fields):
        self.file.write((dumps(dict(fields, type=kind)) + "\n").encode())

    def is_selected(self, path):
        return not self.only or os.path.realpath(str(path)) in self.only

    def restore_environment(self):
        for name in self.run["variables"]:
            os.environ.pop(name, None)
        for name, addition in self.run["additions"].items():
            # The programs that a test starts are measured too.
            if name == "PYTHONPATH" and "ANGRY_RALPH_LINES" in os.environ:
                continue
            added = addition["added"]
            rest = os.environ.pop(name, "").replace(added + addition["separator"], "").replace(added, "")
            if rest:
                os.environ[name] = rest
