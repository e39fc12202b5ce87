# shellcheck shell=bash disable=SC2034
# What the scripts beside this one share.
set -euo pipefail
shopt -s inherit_errexit
umask 022
ulimit -c 0

HERE=$(dirname "$(realpath "$0")")
CURRENT=/opt/ridgegate/current
RELEASES=/opt/ridgegate/releases
SETTINGS=/etc/ridgegate
DATA=/var/lib/ridgegate
STICKS=/media/ridgegate
KEYS_ON_A_STICK=ridgegate-keys
KEY_IN_RAM=/run/ridgegate-key/key

say() { echo "ridgegate: $*" >&2; }
fail() { say "$@"; exit 1; }
refuse() { say "$@"; exit 2; }

# The drive that holds a partition, or the drive itself.
drive_of() { lsblk --inverse --list --noheadings --output NAME "$1" | tail -1; }

# A Pi can boot from USB, so that a USB drive is not always a stick.
is_on_the_system_drive() {
    local system
    system=$(findmnt --noheadings --nofsroot --output SOURCE /)
    [[ -b $system && $(drive_of "$1") == "$(drive_of "$system")" ]]
}

key_id_of() { sha256sum <"$1" | cut -c -16; }

# It stays there until the power goes, so that the service can restart with the stick pulled.
put_key_in_ram() {
    install -d -m 750 -g ridgegate "${KEY_IN_RAM%/*}"
    install -m 440 -g ridgegate "$1" "$KEY_IN_RAM.new"
    mv "$KEY_IN_RAM.new" "$KEY_IN_RAM"
}
