"""The page docs/api.md, made from the signatures and docstrings of the public API."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import cache
from types import ModuleType

from weldline import model

INTRODUCTION = """\
# API reference

Everything here is imported from `weldline.model`. [Scripting](scripting.md) shows it in use.
Units are metres, seconds and radians, and quaternions are (w, x, y, z).

`scripts/make_docs.py --text-only` makes this page from the docstrings.
"""


def api_markdown() -> str:
    """The whole page: classes, then functions, then each module's functions."""
    # Most further types are aliases, or serve only those who extend Weldline, and are just listed.
    (further,) = (each for each in _module_tree(model).body if isinstance(each, ast.AugAssign))
    brief = set(ast.literal_eval(further.value)) - {"LoadKeywords", "Motion", "SaveKeywords"}
    public = {name: getattr(model, name) for name in model.__all__ if name not in brief}
    parts = [INTRODUCTION]
    for name, each in public.items():
        if inspect.isclass(each):
            parts += _class(name, each)
    for module in (model, *filter(inspect.ismodule, public.values())):
        prefix = "" if module is model else f"{module.__name__.rpartition('.')[2]}."
        parts += [f"## {prefix.rstrip('.') or 'Functions'}\n", _paragraph(module.__doc__)]
        parts += [_entry(_definition(each), prefix) for each in _functions(module)]
    parts += ["## Further types\n", "Signatures name these too, and programs may import them.\n"]
    return "\n".join([*parts, ", ".join(f"`{name}`" for name in sorted(brief)) + "\n"])


def _functions(module: ModuleType) -> list:
    """Those in its `__all__`, or else the public ones that it defines."""
    own = [
        name
        for name, each in vars(module).items()
        if not name.startswith("_") and getattr(each, "__module__", "") == module.__name__
    ]
    members = (inspect.unwrap(getattr(module, name)) for name in getattr(module, "__all__", own))
    return list(filter(inspect.isfunction, members))


def _class(name: str, kind: type) -> Iterator[str]:
    """Its docstring, its fields or constants with their comments, and its methods."""
    bases = [each for each in kind.__mro__[::-1] if each.__module__.startswith("weldline.")]
    fields, methods = {}, {}
    for base in bases:
        lines = inspect.getsource(inspect.getmodule(base)).splitlines()
        for node in _definition(base).body:
            if isinstance(node, ast.FunctionDef):
                if not (ast.get_docstring(node) or "").startswith("Internal:"):
                    methods[node.name] = node
            elif isinstance(node, ast.AnnAssign | ast.Assign):
                fields[ast.unparse(node).split()[0]] = _with_comments(lines, node)
    yield f"## {name}\n"
    yield _paragraph(inspect.getdoc(kind))
    if shown := [text for field, text in fields.items() if not field.startswith("_")]:
        yield "```text\n" + "\n".join(shown) + "\n```\n"
    for method, node in methods.items():
        if not method.startswith("_") or method in ("__call__", "__getitem__"):
            yield _entry(node, f"{name}.")


def _with_comments(lines: list[str], field: ast.stmt) -> str:
    first = field.lineno - 1
    while lines[first - 1].lstrip().startswith("#"):
        first -= 1
    return textwrap.dedent("\n".join(lines[first : field.end_lineno]))


def _entry(node: ast.FunctionDef, prefix: str) -> str:
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix("cls").lstrip(", ")
    is_property = any(ast.unparse(each).endswith("property") for each in node.decorator_list)
    returns = ast.unparse(node.returns)
    signature = ": " if is_property else f"({arguments}) -> "
    heading = f"**`{prefix}{node.name}`**`{signature}{returns}`\n"
    return f"{heading}\n{_paragraph(ast.get_docstring(node))}".rstrip() + "\n"


def _paragraph(docstring: str | None) -> str:
    return f"{docstring.strip()}\n" if docstring else ""


def _definition(member):
    """Its syntax tree, which keeps type aliases such as `Array` as they are written."""
    nodes = _module_tree(inspect.getmodule(member)).body
    return [each for each in nodes if getattr(each, "name", "") == member.__name__][-1]


@cache
def _module_tree(module: ModuleType) -> ast.Module:
    return ast.parse(inspect.getsource(module))
