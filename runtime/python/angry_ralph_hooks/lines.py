"""The Python side of runtime/node/lines.cjs. Each line is written when it first runs, so a process may end in any way."""
import dis
import json
import os
import sys
import threading


def install(folder):
    with open(os.path.join(folder, "files"), encoding="utf-8") as listing:
        wanted = set(listing.read().split("\n"))
    report = open(os.path.join(folder, "%d.lines" % os.getpid()), "ab", buffering=0)
    tracers = {}

    def write(path, ran, missed, dumps=json.dumps):
        report.write((dumps({"file": path, "ran": ran, "missed": missed}) + "\n").encode())

    def tracer_for(path, module):
        seen = set()
        write(path, [], lines_of(module))

        def trace(frame, event, _):
            if event == "line" and frame.f_lineno not in seen:
                seen.add(frame.f_lineno)
                write(path, [frame.f_lineno], [])
            return trace

        return trace

    def on_call(frame, _event, _argument, realpath=os.path.realpath):
        name = frame.f_code.co_filename
        if name not in tracers:
            tracers[name] = None
            if realpath(name) in wanted:
                tracers[name] = tracer_for(realpath(name), frame.f_code)
        return tracers[name]

    threading.settrace(on_call)
    sys.settrace(on_call)


def lines_of(code):
    own = [line for _, line in dis.findlinestarts(code) if line]
    return own + [line for inner in code.co_consts if hasattr(inner, "co_code") for line in lines_of(inner)]
