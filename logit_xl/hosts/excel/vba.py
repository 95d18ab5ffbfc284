"""The add-in's VBA modules: those in `addin/excel`, and those written from the declarations."""

import re
from collections.abc import Iterable

from logit_xl.choices import formula_string
from logit_xl.functions import FUNCTIONS
from logit_xl.functions.declaration import Function
from logit_xl.hosts import addin_sources
from logit_xl.hosts.excel.launch import LOCAL_APP_DATA, Launch

LONGEST_HELP = 255  # MacroOptions fails on more


def modules(launch: Launch) -> dict[str, str]:
    """Each module's source by its file name, which says whether it is a class."""
    folder = addin_sources() / "excel"
    written = {
        path.name: path.read_text("ascii").replace("XLWINGS_VERSION", launch.xlwings_version)
        for path in sorted(folder.iterdir())
        if path.suffix in (".bas", ".cls")
    }
    return written | {
        "WorksheetFunctions.bas": _module(map(_wrapper, FUNCTIONS.values()), private=False),
        "WizardHelp.bas": _module([_names(), _help()]),
        "Installation.bas": _module(
            [_constant("PythonCommand", launch.command), _constant("DllFolder", launch.dll_folder)]
        ),
    }


def _module(procedures: Iterable[list[str]], private: bool = True) -> str:
    options = "Option Explicit" + "\nOption Private Module" * private
    return "\n\n".join([f"' Written by logit-xl install.\n{options}", *map("\n".join, procedures)]) + "\n"


def _wrapper(function: Function) -> list[str]:
    names = [argument.name for argument in function.arguments]
    # All are Optional: Excel would answer a missing one with a bare #VALUE!, where Python can name it.
    parameters = ", ".join(f"Optional {name} As Variant" for name in names)
    passed = [*names, f"Origin({names[0]})"] if function.sheets_only else names
    gives_numbers = function.returns == "numbers"
    return [
        f"Public Function {function.name}({parameters}) As Variant",
        f'    {function.name} = SheetAnswer("{function.name}", {gives_numbers}, Array({", ".join(passed)}))',
        "End Function",
    ]


def _names() -> list[str]:
    return [
        "Public Function FunctionNames() As Variant",
        f'    FunctionNames = Split("{" ".join(FUNCTIONS)}")',
        "End Function",
    ]


def _help() -> list[str]:
    lines = ["Public Sub DescribeFunctions()", "    Dim helps() As String"]
    for function in FUNCTIONS.values():
        lines += ["", f"    ReDim helps(1 To {len(function.arguments)})"]
        for position, argument in enumerate(function.arguments, 1):
            lines.append(
                f"    helps({position}) = {_help_text('Optional. ' * argument.optional + argument.help)}"
            )
        lines += [
            f"""    Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!{function.name}", _""",
            '        Category:="logit_xl", ArgumentDescriptions:=helps, _',
            f"        Description:={_help_text(function.summary)}",
        ]
    return [*lines, "End Sub"]


def _help_text(text: str) -> str:
    return _string(" ".join(text.split())[:LONGEST_HELP])


def _constant(name: str, text: str) -> list[str]:
    expression = _string(text).replace(LOCAL_APP_DATA, '" & Environ$("LOCALAPPDATA") & "')
    return [f"Public Function {name}() As String", f"    {name} = {expression}", "End Function"]


def _string(text: str) -> str:
    """A VBA expression for the text. It is all ASCII, as VBA reads source in each PC's own code page."""

    def characters(run: re.Match[str]) -> str:
        units = memoryview(run[0].encode("utf-16-le")).cast("H")
        return '" & ' + "".join(f"ChrW({unit}) & " for unit in units) + '"'

    return re.sub(r"[^ -~]+", characters, formula_string(text))
