import functools
import os
import re
import sys
import traceback

from . import report as reports

STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def install(unittest):
    """`TestProgram` is `python -m unittest` and `unittest.main()`. Django and custom scripts use only the runner."""
    start_program, run_tests = unittest.TestProgram.__init__, unittest.TextTestRunner.run
    unclaimed = []

    @functools.wraps(start_program)
    def hooked_program(self, *args, **options):
        report = reports.start("unittest")
        if not report:
            return start_program(self, *args, **options)
        unclaimed.append(report)
        try:
            return start_program(self, *args, **options)
        except SystemExit as stop:
            if isinstance(stop.code, int):
                report.emit("exit", code=int(stop.code))
            raise
        except Exception as error:
            if unclaimed:
                # Discovery raises this when the folder of tests does not exist yet.
                if "Start directory is not importable" not in str(error):
                    report.emit("load-failure", message=describe(sys.exc_info()))
                report.emit("end")
            raise

    @functools.wraps(run_tests)
    def hooked_run(self, suite):
        is_program = bool(unclaimed)
        report = unclaimed.pop() if is_program else reports.start("unittest")
        if not report:
            return run_tests(self, suite)
        if report.only and is_program:
            suite = unittest.TestSuite(test for test in flatten(suite) if report.is_selected(file_of(test)))
            report.emit("partial")
        if is_program and "ANGRY_RALPH_REORDER" in os.environ:
            suite = unittest.TestSuite(reversed(list(flatten(suite))))
        recorder = Recorder(report, list(flatten(suite)))
        make_result = self._makeResult
        self._makeResult = lambda: recorder.listen(make_result())
        self.failfast = False
        result = run_tests(self, suite)
        recorder.finish()
        return result

    unittest.TestProgram.__init__ = hooked_program
    unittest.TextTestRunner.run = hooked_run


class Recorder:
    def __init__(self, report, tests):
        self.report = report
        self.waiting = {test.id(): test for test in tests}

    def listen(self, result):
        for method in list(STATUSES) + ["addSubTest"]:
            setattr(result, method, functools.partial(self.observe, method, getattr(result, method)))
        return result

    def observe(self, method, original, test, *details):
        error = details[-1] if details and isinstance(details[-1], tuple) else None
        status = STATUSES.get(method) or ("failed" if error else None)
        if status:
            self.record(test, status, describe(error) if error and status == "failed" else None)
        return original(test, *details)

    def record(self, test, status, message):
        kind = type(test).__name__
        if kind == "_SubTest":
            # A test with a skipped subtest gets no result of its own.
            if self.waiting.pop(test.test_case.id(), None):
                self.emit(test.test_case, status, message)
            return
        # A failure or a skip in `setUpClass` or `setUpModule` applies to every test in that class or module.
        scope = re.match(r"setUp\w+ \((.+)\)$", test.id())
        behind = [other for name, other in self.waiting.items() if scope and name.startswith(scope.group(1) + ".")]
        for each in behind or [test]:
            self.waiting.pop(each.id(), None)
            if kind == "_FailedTest":
                self.report.emit("load-failure", file=file_of(each), message=message)
            else:
                self.emit(each, status, message)

    def emit(self, test, status, message):
        is_method = getattr(test, "_testMethodName", "runTest") != "runTest"
        name, suites = (test._testMethodName, [type(test).__name__]) if is_method else (test.id(), [])
        self.report.emit("test", name=name, suites=suites, file=file_of(test), status=status, message=message)

    def finish(self):
        if self.waiting:
            name = next(iter(self.waiting))
            self.report.emit("problem", message='unittest ended before "%s" had a result' % name)
        self.report.emit("end")


def flatten(suite):
    if hasattr(suite, "__iter__"):
        for child in suite:
            yield from flatten(child)
    else:
        yield suite


def file_of(test):
    if type(test).__name__ in ("_FailedTest", "ModuleSkipped"):
        route = test._testMethodName.replace(".", os.sep) + ".py"
        named = [arg.replace(".", os.sep) + ".py" for arg in sys.argv[1:] if arg.endswith("." + test._testMethodName)]
        named += [arg for arg in sys.argv[1:] if arg.endswith(os.sep + route)]
        paths = [os.path.abspath(os.path.join(folder, name)) for folder in sys.path for name in named + [route]]
        return next((path for path in paths if os.path.isfile(path)), None)
    module = type(test).__module__
    is_own = module.split(".")[0] not in ("unittest", "doctest")
    path = getattr(sys.modules.get(module), "__file__", None) if is_own else None
    return path and os.path.abspath(path)


def describe(error):
    """The exception first, as other runners give it, then the project's own frames."""
    kind, value, trace = error
    frames = [frame for frame in traceback.extract_tb(trace) if os.sep + "unittest" + os.sep not in frame[0]]
    places = ["    at %s:%s\n" % (frame[0], frame[1]) for frame in reversed(frames) if "angry_ralph_hooks" not in frame[0]]
    return "".join(traceback.format_exception_only(kind, value) + places)
