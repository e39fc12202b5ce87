#!/bin/bash
# boot.sh ROOT [systemd-nspawn's options]: boots ROOT under its own systemd, leaving ROOT as it was.
set -euo pipefail

# A control group of its own, under the unified hierarchy whatever this machine uses.
group=$(findmnt --first-only --types cgroup2 --noheadings --output TARGET)/ridgegate-$$
mkdir "$group"
trap 'find "$group" -depth -type d -delete' EXIT
(
    echo $BASHPID >"$group/cgroup.procs"
    # shellcheck disable=SC2016
    exec unshare --mount sh -c '
        mount -t tmpfs none /run && umount -l /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup &&
        exec systemd-nspawn --boot --volatile=overlay --register=no --keep-unit --console=pipe \
            --link-journal=no --directory "$@"' - "$@"
)
