"""What we install into: spreadsheet programs, whose adapters only convert values, and the Start menu."""

from pathlib import Path


def addin_sources() -> Path:
    """The `addin` folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "addin" if (package / "addin").is_dir() else package.parent / "addin"
