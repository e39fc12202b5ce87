#!/bin/bash
# Makes ROOT: Debian Trixie, standing in for Raspberry Pi OS. Needs root and debootstrap.
#
# Debian lacks the packages of Raspberry Pi's own archive, so ROOT gets a local archive with one
# package that provides their names. It holds the real picamera2, on libcamera's virtual camera.
set -euo pipefail
root=$1
here=$(dirname "$(realpath "$0")")
export DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8

inside() {
    env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 \
        chroot "$root" "$@"
}

[[ -f $root/etc/debian_version && ! -d $root/debootstrap ]] || debootstrap --variant=minbase \
    --include=python3,python3-venv,systemd,systemd-sysv,dbus,udev,ca-certificates trixie "$root"

# It reaches the package archives as this machine does.
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/host.crt"
printf '[global]\ncert = /etc/ssl/host.crt\n' >"$root/etc/pip.conf"
sed 's/ trixie / trixie-backports /' "$root/etc/apt/sources.list" \
    >"$root/etc/apt/sources.list.d/backports.list"
printf 'Package: libcamera* python3-libcamera\nPin: release n=trixie-backports\nPin-Priority: 900\n' \
    >"$root/etc/apt/preferences.d/libcamera"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throwaway"
inside apt-get update -q
inside apt-get install -qy --no-install-recommends apt-utils python3-pip gcc libc6-dev python3-dev

package=$root/tmp/package
site=$package/usr/lib/python3/dist-packages
rm -rf "$package"
mkdir -p "$package/DEBIAN" "$site" "$root/srv/archive"
inside pip install -q --no-deps --target "${site#"$root"}" \
    picamera2==0.3.38 PiDNG simplejpeg piexif videodev2 av libarchive-c tqdm OpenEXR
cp "$here"/virtual_camera/*.py "$site"
echo 'import virtual_camera' >>"$site/picamera2/__init__.py"
install -Dm644 "$here/virtual_camera/virtual.yaml" \
    "$package/usr/share/libcamera/pipeline/virtual/virtual.yaml"
# The installer switches the Pi's buses on with this, and there are none here.
install -Dm755 /dev/stdin "$package/usr/bin/raspi-config" <<<'#!/bin/sh'
cat >"$package/DEBIAN/control" <<CONTROL
Package: python3-picamera2
Version: 0.3.38
Architecture: all
Maintainer: the Ridgegate contributors
Depends: python3-libcamera, libcamera-ipa, python3-numpy, python3-pil, python3-prctl,
 python3-jsonschema, libarchive13t64
Provides: python3-lgpio, python3-rpi-lgpio, raspi-config
Description: picamera2 on a virtual camera
CONTROL
dpkg-deb -Znone --build "$package" "$root/srv/archive"
rm -r "$package"
inside sh -c 'cd /srv/archive && apt-ftparchive packages . >Packages'
echo 'deb [trusted=yes] copy:/srv/archive ./' >"$root/etc/apt/sources.list.d/pi.list"
inside apt-get update -q
inside apt-get clean # or an earlier build of the same version is installed again
inside apt-get install -qy --reinstall --no-install-recommends python3-picamera2
for group in gpio i2c spi; do inside groupadd --force --system $group; done
touch "$root/.made"
