#!/bin/bash
# bundle.sh FOLDER: all that install.sh needs on a unit with no network. Run it from the source,
# under sudo, on a Pi that is online and has the same release of Raspberry Pi OS.
. "$(dirname "$(realpath "$0")")/common.sh"
. "$HERE/packages.sh"

[[ $# == 1 && $1 != -* ]] || refuse "usage: sudo bundle.sh FOLDER"
((EUID == 0)) || refuse "run this under sudo"
[[ ! -e $1 ]] || refuse "$1 exists already"
bundle=$(realpath "$1")
make_scratch

apt_online "${BUILD_PACKAGES[@]}" apt-utils
mkdir -p "$scratch"/bundle/debs/partial
build_wheels "$scratch/bundle/wheels"
cp -r "$HERE" "$scratch/bundle/systemd"
cd "$scratch/bundle"
platform >"$scratch/bundle/platform"

# With no record of what this machine has, apt fetches every dependency.
apt_get install --download-only -o Dir::State::status=/dev/null -o Dir::Cache::archives="$PWD/debs" \
    -o APT::Sandbox::User=root "${PACKAGES[@]}" "${KIOSK_PACKAGES[@]}"
rm -r debs/partial debs/lock
env -C debs apt-ftparchive packages . >Packages
mv Packages debs
# shellcheck disable=SC2094
find debs platform systemd wheels -type f -exec sha256sum {} + >SHA256SUMS

cp -r "$scratch/bundle" "$bundle"
sync -f "$bundle"
say "on the unit, run: sudo bash ${bundle##*/}/systemd/install.sh"
