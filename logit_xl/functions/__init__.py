"""The worksheet functions. Importing a module of them declares them."""

from importlib import import_module

from logit_xl.functions.declaration import FUNCTIONS as FUNCTIONS

for _module in ("fits", "papers", "what_ifs", "subgroups", "choices", "checks", "conversions"):
    import_module(f"{__name__}.{_module}")
