"""Writes, into a folder, arrays of every numeric type in every layout that NumPy has.

TYPE-SHAPE-plain.npy is what numpy.save gives. The others of that name hold the same array.
"""
import sys

import numpy
from numpy.lib import format

TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
SHAPES = [(), (0, 3), (7,), (3, 1, 5, 2), (1100, 67), (3, 9001)]

random = numpy.random.default_rng(1)
for name in TYPES.split():
    kind = numpy.dtype(name)
    for number, shape in enumerate(SHAPES):
        bits = random.bytes(kind.itemsize * int(numpy.prod(shape)))
        plain = numpy.frombuffer(bits, "uint8") > 127 if name == "bool" else numpy.frombuffer(bits, kind)
        plain = plain.reshape(shape)
        big = plain.byteswap().view(kind.newbyteorder(">"))
        prefix = f"{sys.argv[1]}/{name}-{number}-"
        numpy.save(prefix + "plain.npy", plain)
        for layout, array, version in [
            ("big", big, (1, 0)),
            ("fortran", plain.copy(order="F"), (2, 0)),
            ("both", big.copy(order="F"), (3, 0)),
        ]:
            with open(prefix + layout + ".npy", "wb") as file:
                format.write_array(file, array, version)

numpy.save(sys.argv[1] + "/long.npy", numpy.ones(2, numpy.longdouble))
numpy.save(sys.argv[1] + "/text.npy", numpy.array(["a"]))
numpy.savez(sys.argv[1] + "/zip.npz", numpy.ones(2))
