#!/bin/bash
# cortex-a53.sh FOLDER: the demo on an emulated Zero 2 W processor, with Bookworm's own aarch64
# Python and numpy's release. Needs mmdebstrap, qemu-user-static and gcc-aarch64-linux-gnu.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
mkdir -p "$1" && cd "$1"
python=${PYTHON:-python3}

if [[ ! -x root/usr/bin/python3.11 ]]; then
    mmdebstrap --variant=extract --architectures=arm64 \
        --include=python3,libpython3-dev,libstdc++6 bookworm root
    # onnxruntime reads this when it is imported, and dies on another architecture's.
    mkdir -p root/proc
    for ((core = 0; core < $(getconf _NPROCESSORS_CONF); core++)); do
        printf '%s\t: %s\n' processor $core Features 'fp asimd evtstrm crc32 cpuid' \
            'CPU implementer' 0x41 'CPU architecture' 8 'CPU variant' 0x0 'CPU part' 0xd03 \
            'CPU revision' 4
        echo
    done >root/proc/cpuinfo
fi

# wsq has no wheel for aarch64. The installer compiles it on the Pi, and here it is cross-compiled.
if ! compgen -G 'wheels/wsq-*.whl' >/dev/null; then
    GCC=aarch64-linux-gnu-gcc CC=$source/systemd/cc.sh LDSHARED="$source/systemd/cc.sh -shared" \
        CFLAGS="-O2 -I$PWD/root/usr/include/python3.11 -idirafter $PWD/root/usr/include" \
        SETUPTOOLS_EXT_SUFFIX=.cpython-311-aarch64-linux-gnu.so _PYTHON_HOST_PLATFORM=linux-aarch64 \
        "$python" -m pip wheel -q --no-cache-dir --no-deps --no-binary wsq --wheel-dir wheels wsq
fi
"$python" -m pip wheel -q --no-deps --wheel-dir wheels "$source"
rm -rf site
"$python" -m pip install -q --target site --no-compile --no-warn-conflicts --only-binary=:all: \
    --python-version 3.11 --platform={manylinux_2_{34,28,27,26},manylinux2014,linux}_aarch64 \
    wheels/wsq-*.whl wheels/ridgegate-*.whl numpy==1.24.2

emulated() {
    env -i PYTHONPATH=site LC_ALL=C.UTF-8 \
        qemu-aarch64-static -L root -cpu cortex-a53 root/usr/bin/python3.11 "$@"
}
emulated -m ridgegate demo | tee demo.txt
grep -q '^MATCH.*demo-001' demo.txt
grep -q '^NOT FOUND' demo.txt

# Plain char is unsigned on Arm, which old C does not always expect.
emulated -c '
import platform, numpy, _wsq
from PIL import Image
grey = numpy.asarray(Image.open("site/ridgegate/cli/demo_prints/first.png").convert("L"))
pixels = _wsq.decompress(_wsq.compress(grey.tobytes(), *grey.shape, 15))[0]
error = numpy.abs(numpy.frombuffer(pixels, "u1") - grey.ravel().astype(float)).mean()
print(f"{platform.machine()}, numpy {numpy.__version__}: WSQ comes back within {error:.1f} greys")
assert platform.machine() == "aarch64" and error < 8'
