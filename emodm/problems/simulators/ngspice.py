"""ngspice as a shared library. It has one state for the whole process."""

import ctypes as ct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emodm.errors import EmodmError


class _Vector(ct.Structure):
    _fields_ = (
        ("name", ct.c_char_p),
        ("kind", ct.c_int),
        ("flags", ct.c_short),
        ("real", ct.POINTER(ct.c_double)),
        ("pairs", ct.POINTER(ct.c_double)),
        ("length", ct.c_int),
    )


try:
    _LIBRARY = ct.CDLL("libngspice.so.0")
except OSError:
    raise EmodmError("it needs ngspice's library: `apt install libngspice0`") from None

_SILENCE = ct.CFUNCTYPE(ct.c_int)(lambda: 0)
_LIBRARY.ngSpice_Init(_SILENCE, _SILENCE, _SILENCE, None, None, None, None)
_LIBRARY.ngSpice_Command(b"set num_threads=1")
_LIBRARY.ngGet_Vec_Info.restype = ct.POINTER(_Vector)


@contextmanager
def circuit(netlist: str) -> Iterator[None]:
    lines = netlist.encode().splitlines()
    _LIBRARY.ngSpice_Circ((ct.c_char_p * (len(lines) + 1))(*lines, None))
    try:
        yield
    finally:
        run("destroy all")
        run("remcirc")


def run(command: str) -> None:
    _LIBRARY.ngSpice_Command(command.encode())


def read(name: str) -> NDArray[Any]:
    """A vector of the last analysis. Raises ValueError if that failed."""
    vector = _LIBRARY.ngGet_Vec_Info(name.encode()).contents
    if vector.real:
        return np.array(vector.real[: vector.length])
    return np.array(vector.pairs[: 2 * vector.length]).view(complex)
