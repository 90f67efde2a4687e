"""Load and run a user's file.py:function."""

import inspect
import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

from deltac.errors import ConfigError, suggestion
from deltac.fingerprint import PACKAGE

_loaded: dict[Path, "UserFile"] = {}


class UserFile:
    """A file that has been run, with the modules beside it that it imports.

    Those are kept apart from Python's own list, so that two folders may each have a `helper.py`.
    """

    def __init__(self, file: str) -> None:
        self.name, self.path = file, Path(file).resolve()
        self.helpers: dict[str, ModuleType] = {}
        try:
            with self.running():
                self.names = runpy.run_path(str(self.path))
        except (Exception, SystemExit) as error:
            raise ConfigError(f"{file} cannot be loaded: {self.explained(error)}") from None

    @contextmanager
    def running(self) -> Iterator[None]:
        known, folder = set(sys.modules), str(self.path.parent)
        sys.modules.update(self.helpers)
        sys.path.insert(0, folder)
        # Python's cache would hide an edit that keeps a helper's size and second.
        caches, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield
        finally:
            sys.dont_write_bytecode = caches
            sys.path.remove(folder)
            for name in [name for name in sys.modules.keys() - known if self._is_helper(name)]:
                self.helpers[name] = sys.modules.pop(name)

    def _is_helper(self, name: str) -> bool:
        module = vars(sys.modules[name]) if inspect.ismodule(sys.modules[name]) else {}
        place = Path(module.get("__file__") or next(iter(module.get("__path__", ())), ""))
        is_near = any(map(place.is_relative_to, (self.path.parent, Path.cwd())))
        libraries = PACKAGE, Path(inspect.__file__).parent
        is_installed = "site-packages" in place.parts or any(map(place.is_relative_to, libraries))
        return is_near and not is_installed

    def explained(self, error: BaseException) -> str:
        """The error, and the last line of this file that it passed."""
        frames = [f for f in extract_tb(error.__traceback__) if f.filename == str(self.path)]
        place = f" at {self.name}, line {frames[-1].lineno}" if frames else ""
        return f"{type(error).__name__}{place}: {error}"


def forget() -> None:
    """Load each file afresh when it is next needed."""
    _loaded.clear()


def load(reference: str) -> tuple[Callable[..., Any], UserFile]:
    file_name, _, name = reference.rpartition(":")
    path = Path(file_name).resolve()
    if path not in _loaded:
        _loaded[path] = UserFile(file_name)
    file = _loaded[path]
    if not callable(file.names.get(name)):
        functions = [key for key, value in file.names.items() if inspect.isfunction(value)]
        raise ConfigError(f"{file.name} has no function {name!r}. {suggestion(name, functions)}")
    return file.names[name], file
