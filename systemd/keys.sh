# shellcheck shell=bash
# The gallery's key, for install.sh. It is made in RAM, and never lies on the card in the clear.

LOCKED_KEY=$SETTINGS/key.locked

check_stick() {
    [[ -b $1 && $(blkid --probe --output value --match-tag USAGE "$1") == filesystem ]] ||
        refuse "$1 is not a formatted partition, such as /dev/sda1; lsblk --fs lists them"
    ! is_on_the_system_drive "$1" || refuse "$1 is on the unit's own card, where no key belongs"
}

# on_stick DEVICE COMMAND...: runs the command in the stick's top folder.
on_stick() (
    systemctl stop "ridgegate-stick@${1##*/}.service" 2>/dev/null || true
    folder=$(mktemp -d /run/ridgegate-look.XXXXXX)/stick
    trap 'cd /; umount -q "$folder" || true; rmdir "$folder" "${folder%/*}"' EXIT
    mount --mkdir -o nosuid,nodev,noexec "$1" "$folder"
    cd "$folder" && "${@:2}"
)

fetch_key() {
    local file=$KEYS_ON_A_STICK/$1.key
    [[ -f $file && $(key_id_of "$file") == "$1" ]] ||
        fail "the recovery stick has no sound $file"
    cp "$file" "$2"
}

# Named for its checksum, so that one stick holds the keys of many units and none is overwritten.
store_key() {
    local file
    file=$KEYS_ON_A_STICK/$(key_id_of "$1").key
    mkdir -p "$KEYS_ON_A_STICK"
    if ! cmp -s "$1" "$file"; then (umask 077 && cp "$1" "$file"); fi
    sync -f "$file"
    dd if="$file" iflag=nocache count=0 status=none # so that the stick is read, not the cache
    cmp "$1" "$file"
}

record_key() { write_settings key.env "RIDGEGATE_KEY_FILE=$1" "RIDGEGATE_KEY_ID=$2"; }

# set_up_key PROGRAM RECOVERY STICK ID. No STICK: behind a passphrase. No ID: a new key.
set_up_key() (
    program=$1 recovery=$2 stick=$3 id=$4
    folder=$(mktemp -d /run/ridgegate-new-key.XXXXXX)
    trap 'rm -rf "$folder"' EXIT
    key=$folder/key
    if [[ $id ]]; then
        on_stick "$recovery" fetch_key "$id" "$key"
    else
        "$program" key create --key "$key" >/dev/null
        id=$(key_id_of "$key")
    fi
    [[ $stick ]] || "$program" key copy "$folder/locked" --key "$key" --passphrase >/dev/null

    # The copies come first: no gallery may exist whose key is in RAM alone.
    on_stick "$recovery" store_key "$key"
    [[ -z $stick ]] || on_stick "$stick" store_key "$key"
    chown ridgegate "$folder" "$key"
    runuser -u ridgegate -- "$program" key create --key "$key" --data "$DATA" >/dev/null

    if [[ $stick ]]; then
        put_key_in_ram "$key"
        record_key "$KEY_IN_RAM" "$id"
        rm -f "$LOCKED_KEY"
    else
        install -m 440 -g ridgegate "$folder/locked" "$LOCKED_KEY"
        record_key "$LOCKED_KEY" "$id"
        rm -f "$KEY_IN_RAM"
    fi
    say "the key's ID is $id. Take the recovery stick $recovery away, and lock it up."
)
