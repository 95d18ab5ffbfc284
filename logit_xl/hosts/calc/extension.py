"""The `.oxt` file: the sources in `addin/calc`, and what the function declarations add to them."""

import io
import json
import sys
import zipfile
import zlib
from xml.sax.saxutils import escape

from logit_xl import __version__
from logit_xl.formulas.syntax import calc_name
from logit_xl.functions import FUNCTIONS
from logit_xl.functions.declaration import Argument, Function
from logit_xl.functions.sheet import REFUSAL_MARK
from logit_xl.hosts import addin_sources

IDENTIFIER = "org.logitxl"
SERVICE = f"{IDENTIFIER}.Functions"
# -E: LibreOffice sets PYTHONHOME and PYTHONPATH for its own Python.
# -P: the current folder may be a document's, and nothing there may be imported.
WORKER_COMMAND = [sys.executable, "-E", "-P", "-m", "logit_xl.hosts.calc.worker"]
UNO_TYPES = {  # addin/calc/pythonpath/logit_xl_calc/arguments.py says what each kind is for
    "range": "com::sun::star::table::XCellRange",
    "cell": "com::sun::star::table::XCellRange",
    "text": "sequence< sequence< string > >",
    "optional": "any",
}


def build_extension() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (_contents() | {"description.xml": _description()}).items():
            archive.writestr(name, text)
    return buffer.getvalue()


def extension_version() -> str:
    """The package's version and a checksum, which tells `doctor` when the installed copy is out of date."""
    return f"{__version__}.{zlib.crc32(json.dumps(_contents()).encode())}"


def _contents() -> dict[str, str]:
    sources = addin_sources() / "calc"
    files = {
        path.relative_to(sources).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(sources.rglob("*"))
        if path.suffix in (".py", ".xml", ".components")
    }
    return files | {
        "functions.idl": _interface(),
        "functions.xcu": _wizard_help(),
        "settings.json": _settings(),
    }


def _method(function: Function) -> str:
    return calc_name(function.name).rpartition(".")[2]


def _kind(argument: Argument) -> str:
    if argument.optional:
        return "optional"
    return {"data": "range", "cell": "cell"}.get(argument.name, "text")


def _gives_one_text(function: Function) -> bool:
    return function.returns in ("model", "text")


def _description() -> str:
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006">
  <identifier value="{IDENTIFIER}"/>
  <version value="{extension_version()}"/>
  <display-name><name lang="en">logit_xl</name></display-name>
</description>
"""


def _interface() -> str:
    def method(function: Function) -> str:
        # Calc fills an XPropertySet parameter with the calling document, and hides it from the user.
        parameters = ["[in] com::sun::star::beans::XPropertySet document"]
        parameters += [f"[in] {UNO_TYPES[_kind(a)]} argument{i}" for i, a in enumerate(function.arguments)]
        # Calc compares text properly only when it comes back alone, not inside an array.
        result = "any" if _gives_one_text(function) else "sequence< sequence< any > >"
        return f"  {result} {_method(function)}({', '.join(parameters)});\n"

    methods = "".join(map(method, FUNCTIONS.values()))
    return f"module org {{ module logitxl {{ interface XFunctions {{\n{methods}}}; }}; }};\n"


def _wizard_help() -> str:
    def node(name: str, *children: str) -> str:
        return f'<node oor:name="{name}" oor:op="replace">{"".join(children)}</node>\n'

    def group(name: str, children: list[str]) -> str:
        return f'<node oor:name="{name}">\n{"".join(children)}</node>'

    def text(name: str, value: str) -> str:
        return f'<prop oor:name="{name}"><value xml:lang="en-US">{escape(value)}</value></prop>'

    def entry(function: Function) -> str:
        parameters = [
            node(f"argument{i}", text("DisplayName", argument.name), text("Description", argument.help))
            for i, argument in enumerate(function.arguments)
        ]
        return node(
            _method(function),
            text("DisplayName", function.name),
            text("Description", function.summary),
            '<prop oor:name="Category"><value>Add-In</value></prop>',
            text("CompatibilityName", function.name),
            group("Parameters", parameters),
        )

    functions = group("AddInFunctions", [entry(function) for function in FUNCTIONS.values()])
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<oor:component-data xmlns:oor="http://openoffice.org/2001/registry"
  oor:name="CalcAddIns" oor:package="org.openoffice.Office">
{group("AddInInfo", [node(SERVICE, functions)])}
</oor:component-data>
"""


def _settings() -> str:
    functions = {
        _method(function): {
            "name": function.name,
            "returns": "one text" if _gives_one_text(function) else function.returns,
            "arguments": [{"name": a.name, "kind": _kind(a)} for a in function.arguments],
        }
        for function in FUNCTIONS.values()
    }
    return json.dumps(
        {"service": SERVICE, "command": WORKER_COMMAND, "refusal_mark": REFUSAL_MARK, "functions": functions},
        indent=1,
    )
