"""What a user's function depends on, found by reading it and never by running it.

That is its own code, whatever it names in its file, and every file that any of this names.
"""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from deltac.fingerprint import digest, file_digest
from deltac.simulation.cells import Cell, is_users

SCRIPTS = {".py", ".r", ".sh", ".jl", ".do", ".sas", ".m", ".stan"}  # whose text may name more
_READS = re.compile(r"read|load|source")
_WRITES = re.compile(
    r"(write|save|dump|\.to_)[\w.]*\(|\b(cat|sink)\(|>>|open\(.*['\"][wax][bt+]*['\"]"
)


class Dependencies(NamedTuple):
    code: list[str]
    files: set[Path]  # besides those that hold the functions

    @property
    def digest(self) -> str:
        """Empty if nothing of the user's is involved. It does not depend on where files lie."""
        contents = sorted(set(map(file_digest, self.files)))
        return digest(contents, *self.code) if contents or self.code else ""


def of_cell(cell: Cell) -> Dependencies:
    settings = cell.parameters | (cell.censoring_options or {})
    return of_functions([cell.model, cell.censoring], settings, cell.files)


def of_functions(
    references: Iterable[str], settings: Mapping[str, Any], listed: Sequence[str]
) -> Dependencies:
    """`settings` are the parameters or options of the config, and `listed` its `files`."""
    functions = [reference.rpartition(":") for reference in references if is_users(reference)]
    if not functions:  # a built-in model reads a file only as its parameter `file`
        return Dependencies([], {Path(settings["file"])} if settings.get("file") else set())
    code = [_code_of(Path(file), name) for file, _, name in functions]
    assigned = "\n".join(f"{name} = {value!r}" for name, value in settings.items())
    folders = [Path(), *(Path(file).parent for file, _, _ in functions)]
    files = set(map(Path, listed))
    texts, unread = [], [*code, assigned, *(_text(file) for file in files if is_script(file))]
    while unread:
        texts.append(unread.pop())
        named = {Path(os.path.normpath(file)) for file in _named_files(texts[-1], folders)}
        named -= files | {Path(file) for file, _, _ in functions}
        files |= named
        folders += [file.parent for file in named if is_script(file)]
        unread += [_text(file) for file in named if is_script(file)]
    lines = "\n".join(texts).splitlines()
    outputs = {file for file in files if not is_script(file) and _is_written(file.name, lines)}
    return Dependencies(code, (files - outputs) | set(map(Path, listed)))


def _code_of(file: Path, function: str) -> str:
    """The file without comments, and without the functions and imports that this one never names.

    So a method that is added to a file leaves the others' results standing.
    """
    statements = _parsed(file).body
    names, kept = {function}, set()
    while more := [each for each in statements if each not in kept and _is_needed(each, names)]:
        kept.update(more)
        names.update(word for each in more for word in re.findall(r"\w+", ast.unparse(each)))
    return "\n".join(ast.unparse(each) for each in statements if each in kept)


def _is_needed(statement: ast.stmt, names: set[str]) -> bool:
    if not names.isdisjoint({"globals", "eval", "exec", "__dict__"}):  # which reach any name
        return True
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
        return statement.name in names
    if isinstance(statement, ast.Import | ast.ImportFrom):
        bound = {(each.asname or each.name).partition(".")[0] for each in statement.names}
        return "*" in bound or not names.isdisjoint(bound)
    return True


def _named_files(text: str, folders: Sequence[Path]) -> Iterator[Path]:
    """Quoted texts and words that are files, and imported modules, in or below these folders."""
    quoted = set(re.findall(r"'([^'\n]+)'", text) + re.findall(r'"([^"\n]+)"', text))
    names = quoted | set(re.findall(r"[\w./-]*\w\.\w+", text))
    imports = " ".join(re.findall(r"^\s*(?:from|import) .*", text, re.MULTILINE))
    modules = set(re.findall(r"\w+", imports)) | set(filter(str.isidentifier, quoted))
    # os.path, unlike Path, takes text that is too long for a name to be no file.
    below = [a / b for a in set(folders) for b in quoted if os.path.isdir(a / b)]  # noqa: PTH112
    for folder in {*folders, *below}:
        paths = [folder / name for name in (*names, *(f"{module}.py" for module in modules))]
        yield from filter(os.path.isfile, paths)
    for folder in set(folders):
        for package in set(re.findall(r"(?:from|import) (\w+)", imports)):
            yield from (folder / package).rglob("*.py")


def _is_written(name: str, lines: Sequence[str]) -> bool:
    """Such as a log, which would otherwise put every run out of date by the next."""
    not_reading = [line for line in lines if not _READS.search(line)]
    assignment = rf"(\w+)\s*(?:=|<-)[^,=]*{re.escape(name)}"
    variables = [found for line in not_reading for found in re.findall(assignment, line)]
    mention = re.compile("|".join([re.escape(name), *(rf"\b{each}\b" for each in variables)]))
    return any(_WRITES.search(line) and mention.search(line) for line in not_reading)


def is_script(file: Path) -> bool:
    return file.suffix.lower() in SCRIPTS


def _text(script: Path) -> str:
    """Without comments, which may name files that it never reads."""
    if script.suffix == ".py":
        with suppress(SyntaxError, ValueError):
            return ast.unparse(_parsed(script))
    return re.sub(r"(?m)^\s*#.*", "", script.read_text(encoding="utf-8", errors="replace"))


def _parsed(file: Path) -> ast.Module:
    """With empty docstrings."""
    module = ast.parse(file.read_bytes())
    for node in ast.walk(module):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return module
