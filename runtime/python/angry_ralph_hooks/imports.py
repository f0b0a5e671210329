import os
import sys

HOOKS = {"_pytest.config": "pytest_hook", "unittest": "unittest_hook"}


def install():
    sys.meta_path.insert(0, AfterImport())
    keep_library_caches()


class AfterImport:
    """Runs a hook once its module has loaded, so that other Python processes pay nothing."""

    def __init__(self):
        self.waiting = dict(HOOKS)

    def find_spec(self, name, path=None, target=None):
        if name not in self.waiting:
            return None
        from importlib import import_module
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or not hasattr(spec.loader, "get_data"):
            return None
        load = spec.loader.exec_module

        def exec_module(module):
            load(module)
            if name in self.waiting:
                import_module("angry_ralph_hooks." + self.waiting.pop(name)).install(module)

        spec.loader.exec_module = exec_module
        return spec


def is_library(path):
    return path.startswith(os.path.dirname(os.__file__) + os.sep) or "/site-packages/" in path or "/dist-packages/" in path


def keep_library_caches():
    """The run has an empty bytecode cache, so that none is stale. Installed libraries keep their own, for speed."""
    if not getattr(sys, "pycache_prefix", None):
        return
    loader = sys.modules["_frozen_importlib_external"]
    cache_from_source = loader.cache_from_source

    def cache_path(path, *args, **options):
        path = os.fspath(path)
        cache = cache_from_source(path, *args, **options)
        if is_library(path):
            return os.path.join(os.path.dirname(path), "__pycache__", os.path.basename(cache))
        return cache

    loader.cache_from_source = cache_path
