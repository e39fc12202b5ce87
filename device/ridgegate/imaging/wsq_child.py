"""Runs NIST's WSQ codec in a process of its own: `wsq_child.py LIBRARY_FOLDER [ROWS COLUMNS]`.

It reads a WSQ file and writes its pixels or, given their shape, the other way round.
"""

import resource
import sys

COMPRESSION_RATIO = 15

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the print
    sys.path.append(sys.argv[1])
    import _wsq

    content = sys.stdin.buffer.read()
    if shape := [int(size) for size in sys.argv[2:]]:
        sys.stdout.buffer.write(_wsq.compress(content, *shape, COMPRESSION_RATIO))
    else:
        sys.stdout.buffer.write(_wsq.decompress(content)[0])
