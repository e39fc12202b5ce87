#!/bin/bash
# stick.sh plugged|pulled NAME: takes the key from a key stick; mounts any other for the service.
. "$(dirname "$(realpath "$0")")/common.sh"
device=/dev/$2
folder=$STICKS/$2

pulled() {
    if mountpoint -q "$folder"; then umount --lazy "$folder"; fi
    if [[ -d $folder ]]; then rmdir "$folder"; fi
}

# Read-only, and where the service cannot see it: nothing may be exported on to a key stick.
took_keys() (
    look=$(mktemp -d /run/ridgegate-look.XXXXXX)/stick
    mkdir "$look"
    trap 'umount -q "$look" || true; rmdir "$look" "${look%/*}"' EXIT
    mount -o ro,nosuid,nodev,noexec "$device" "$look" || exit 1
    [[ -d $look/$KEYS_ON_A_STICK ]] || exit 1
    key=$look/$KEYS_ON_A_STICK/$RIDGEGATE_KEY_ID.key
    if [[ $RIDGEGATE_KEY_FILE != "$KEY_IN_RAM" || ! -f $key ]]; then
        say "$device is a key stick, but not this unit's"
    elif [[ $(key_id_of "$key") != "$RIDGEGATE_KEY_ID" ]]; then
        say "the key on $device is damaged: make a new key stick from the recovery stick"
    else
        put_key_in_ram "$key" && say "took the key from $device, which can be pulled"
    fi
    exit 0
)

plugged() {
    if is_on_the_system_drive "$device" || findmnt --source "$device" >/dev/null || took_keys; then
        return
    fi
    local options=nosuid,nodev,noexec,noatime,dirsync owned=uid=ridgegate,gid=ridgegate,umask=077
    case $(blkid --probe --output value --match-tag TYPE "$device") in
    vfat) options+=,$owned,flush,utf8 ;;
    exfat | ntfs) options+=,$owned ;;
    esac
    mount --mkdir=0700 -o "$options" "$device" "$folder"
}

"$1"
