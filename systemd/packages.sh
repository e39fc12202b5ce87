# shellcheck shell=bash disable=SC2034
# The system's packages and Python's, for install.sh and bundle.sh.

# The camera's and the pins' libraries are built for the system's Python and numpy.
PACKAGES=(
    python3-venv python3-numpy python3-picamera2 python3-gpiozero python3-lgpio python3-rpi-lgpio
    python3-spidev raspi-config fonts-dejavu-core
)
KIOSK_PACKAGES=(cage seatd xwayland chromium fonts-noto-core)
# wsq has no wheel for aarch64.
BUILD_PACKAGES=(python3-venv python3-numpy python3-dev gcc libc6-dev)

# shellcheck source=/dev/null
platform() { (. /etc/os-release && echo "$VERSION_CODENAME $(dpkg --print-architecture)"); }

make_scratch() {
    scratch=$(mktemp -d /var/tmp/ridgegate.XXXXXX)
    trap 'rm -rf "$scratch"' EXIT
}

apt_get() {
    DEBIAN_FRONTEND=noninteractive apt-get -qq --yes --no-install-recommends \
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 \
        -o Dpkg::Options::=--force-confold "$@" </dev/null
}

# The system's packages are never upgraded or removed, since a rollback could not undo that.
apt_online() {
    apt_get update
    apt_get install --no-upgrade --no-remove "$@"
}

# apt_offline FOLDER PACKAGE...
apt_offline() {
    mkdir -p "$scratch/lists/partial"
    ln -s "$1" "$scratch/debs" # a sources line cannot hold a path with spaces
    echo "deb [trusted=yes] file:$scratch/debs ./" >"$scratch/sources.list"
    local only=(
        -o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$scratch/lists" -o APT::Sandbox::User=root
    )
    apt_get "${only[@]}" update
    apt_get "${only[@]}" install --no-upgrade --no-remove "${@:2}"
}

# Wheels that suit the system's numpy, and no numpy: a newer one breaks `import picamera2`.
build_wheels() {
    /usr/bin/python3 -m venv "$scratch/builder"
    install "$HERE/cc.sh" "$scratch/cc"
    CC=$scratch/cc "$scratch/builder/bin/pip" wheel --quiet --no-cache-dir --wheel-dir "$1" \
        "${HERE%/*}[panels]" 'wsq>=0.9' \
        "numpy==$(/usr/bin/python3 -Ic 'import numpy; print(numpy.__version__)')"
    rm "$1"/numpy-*.whl
}
