"""What COM and pywin32 do to values between VBA and Python. test_wine.py holds the real ones to the same."""

from pyopenvba.interpreter._objects import VBAObject, method
from pyopenvba.interpreter._values import EMPTY, VBAArray, VBAErrorValue, VBAInt

from logit_xl.hosts.excel import udfs


def to_python(value):
    if isinstance(value, VBAArray):
        items = tuple(map(to_python, value.items))  # VBA stores an array column by column
        down = value.bounds[0][1] - value.bounds[0][0] + 1
        return items if value.dimensions == 1 else tuple(items[row::down] for row in range(down))
    if isinstance(value, VBAErrorValue):
        return 0x800A0000 + value.number - 2**32
    assert value is EMPTY or isinstance(value, bool | int | float | str), f"{value!r} must not reach Python"
    return None if value is EMPTY else int(value) if isinstance(value, VBAInt) else value


def to_vba(reply):
    assert {type(item) for item in reply} <= {str, bool, int, float}
    return VBAArray([(0, len(reply) - 1)], items=[VBAInt(x) if type(x) is int else x for x in reply])


class ServerStandIn(VBAObject):
    """xlwings' COM object. `calls` holds each function's name and arguments as Python got them."""

    def __init__(self):
        self.calls = []

    @method
    def CallUDF(self, module, name, arguments):
        assert module == udfs.__name__
        self.calls.append((name, to_python(arguments)))
        return to_vba(getattr(udfs, name)(*to_python(arguments)))
