import os
import re
import sys

from . import report as reports
from .imports import is_library

# Options that stop early, replay an earlier run, watch, or write snapshots.
TURNED_OFF = ("maxfail", "lf", "stepwise", "testmon", "looponfail", "update_snapshots", "snapshot_update", "force_regen")
# Marks by which a project asks for an order.
ORDERING = ("order", "dependency", "incremental")


def install(config_module):
    get_config = config_module.get_config

    def get_hooked_config(*args, **options):
        config = get_config(*args, **options)
        asks_only = any(arg in ("--version", "-V", "--help", "-h") for arg in sys.argv[1:])
        report = None if asks_only else reports.start("pytest")
        if report:
            keep_plugin_caches()
            config.pluginmanager.register(plugin_for(report), "angry-ralph")
        return config

    config_module.get_config = get_hooked_config


def keep_plugin_caches():
    """pytest compiles its plugins by itself, and would do so again in every run."""
    rewrite = sys.modules.get("_pytest.assertion.rewrite")
    cache_dir = getattr(rewrite, "get_cache_dir", None)
    if cache_dir:
        rewrite.get_cache_dir = lambda path: path.parent / "__pycache__" if is_library(str(path)) else cache_dir(path)


def plugin_for(ours):
    import pytest

    class Plugin:
        def __init__(self):
            self.open_tests = {}
            self.finished = set()
            self.retried = set()

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self):
            outcome = yield
            if outcome.excinfo and type(outcome.excinfo[1]).__name__ == "ConftestImportFailure":
                error = outcome.excinfo[1]
                cause = error.__cause__ or error
                message = "%s: %s" % (type(cause).__name__, cause)
                ours.emit("load-failure", file=str(error.path), folder=os.getcwd(), message=message)
                ours.emit("end")

        @pytest.hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self, config):
            self.root = str(getattr(config, "rootpath", None) or config.rootdir)
            config.option.continue_on_collection_errors = True
            for name in TURNED_OFF:
                if getattr(config.option, name, None):
                    setattr(config.option, name, False)
            outcome = yield
            if not outcome.excinfo:
                ours.emit("exit", code=int(outcome.get_result()))

        def pytest_sessionstart(self, session):
            # The cache would be written into the project.
            cache = getattr(session.config, "cache", None)
            if hasattr(cache, "_cachedir"):
                cache._cachedir = type(cache._cachedir)(ours.run["reports"], "pytest-cache")

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items):
            if ours.only:
                items[:] = [item for item in items if ours.is_selected(self.file_of(item.nodeid))]
                ours.emit("partial")
            if "ANGRY_RALPH_REORDER" in os.environ and not any(item.get_closest_marker(name) for item in items for name in ORDERING):
                items.reverse()

        def pytest_collectreport(self, report):
            if report.failed:
                path = self.file_of(report.nodeid)
                place = {"folder": path} if os.path.isdir(path) else {"file": path}
                ours.emit("load-failure", message=message_of(report), **place)

        def pytest_runtest_logreport(self, report):
            # pytest-rerunfailures drops this try, of which a teardown may still be reported.
            if report.outcome == "rerun":
                self.retried.add(report.nodeid)
                self.open_tests.pop(report.nodeid, None)
                return
            if report.when == "teardown" and report.nodeid in self.retried and report.nodeid not in self.open_tests:
                return
            test = self.open_tests.setdefault(report.nodeid, {"status": "passed"})
            is_subtest = hasattr(report, "context")
            if report.failed and test["status"] != "failed":
                test.update(status="failed", message=message_of(report))
            elif test["status"] == "passed" and not is_subtest and (report.skipped or hasattr(report, "wasxfail")):
                test["status"] = "skipped"
            elif report.when == "call" and report.passed:
                test["ran"] = True
            # An xdist worker that crashes gives one report, of no phase.
            if report.when not in ("setup", "call"):
                self.finish(report)

        def finish(self, report):
            test = self.open_tests.pop(report.nodeid)
            if not test.pop("ran", False) and test["status"] == "passed":
                test["status"] = "skipped"
            if test["status"] == "passed" and report.nodeid in self.retried:
                test["flaky"] = True
            titles, bracket, parameters = report.nodeid.partition("::")[2].partition("[")
            *suites, name = titles.split("::")
            line = report.location[1]
            test.update(name=name + bracket + parameters or report.nodeid, suites=suites)
            ours.emit("test", file=self.file_of(report.nodeid), line=None if line is None else line + 1, **test)
            self.finished.add(report.nodeid)

        def pytest_keyboard_interrupt(self, excinfo):
            ours.emit("problem", message="pytest was interrupted: %s" % excinfo.value)

        def pytest_internalerror(self, excrepr):
            ours.emit("problem", message="pytest crashed: %s" % excrepr)

        def pytest_sessionfinish(self, session):
            lost = [item.nodeid for item in getattr(session, "items", []) if item.nodeid not in self.finished]
            if lost:
                ours.emit("problem", message='pytest ended before "%s" had a result' % lost[0])
            ours.emit("end")

        def file_of(self, nodeid):
            return os.path.normpath(os.path.join(self.root, nodeid.partition("::")[0]))

    return Plugin()


def message_of(report):
    """The exception and its place, without the source that pytest quotes around them."""
    crash = getattr(report.longrepr, "reprcrash", None)
    text = str(report.longrepr)
    if crash and report.when != "collect":
        places = re.findall(r"^\S+\.py:\d+", text, re.M) or ["%s:%s" % (crash.path, crash.lineno)]
        return "\n    at ".join([crash.message] + places[::-1])
    errors = re.findall(r"^E {3}(.*)", text, re.M)
    return "\n".join(errors + re.findall(r"^\S+\.py:\d+", text, re.M)[-3:]) if errors else text
