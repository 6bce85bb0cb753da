#!/bin/bash
# Run COMMAND with loopback-only networking, an empty environment and a private /home/dev.
#
#   CLIENTS_DIR=DIR sandbox.sh STATE_DIR COMMAND [ARG...]
#
# CLIENTS_DIR  npm prefix holding the clients (and wheels/, the product and its dependencies)
# STATE_DIR    becomes /home/dev; everything the run produces stays in it
# HIDE_DIRS    optional extra directories to cover with an empty tmpfs (space separated)
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    : "${CLIENTS_DIR:?set CLIENTS_DIR to the npm prefix that holds the clients}"
    mkdir -p "$1"
    state=$(realpath "$1"); shift
    # The PID namespace ends every process of the run when COMMAND exits.
    exec unshare --map-root-user --net --mount --uts --pid --fork --kill-child --mount-proc \
        "$0" --inside "$state" "$(realpath "$CLIENTS_DIR")" "$(dirname "$(realpath "$0")")" "$@"
fi

state=$2 clients=$3 harness=$4; shift 4
ip link set lo up
hostname devbox

# Assemble the new /home under /mnt first, as the sources may themselves be under /home.
mount -t tmpfs none /mnt
mkdir -p /mnt/dev "$state/.clients" "$state/.harness" "$state/.scratch"
mount --bind "$state" /mnt/dev
mount --bind -o ro "$clients" /mnt/dev/.clients
mount --bind -o ro "$harness" /mnt/dev/.harness
printf 'dev:x:1000:1000::/home/dev:/bin/bash\n' > /mnt/passwd
printf 'dev:x:1000:\n' > /mnt/group
mount --bind /mnt/passwd /etc/passwd
mount --bind /mnt/group /etc/group
mount --rbind /mnt /home
cd /home/dev

# Keep the host's own state, sockets and machine-wide client policies out of the run.
for dir in /root /tmp /run /etc/claude-code /etc/codex /etc/gemini-cli /etc/opencode /etc/github-copilot \
    ${HIDE_DIRS:-}; do
    if [ -d "$dir" ]; then mount -t tmpfs none "$dir"; fi
done

exec unshare --map-user=1000 --map-group=1000 env -i \
    HOME=/home/dev USER=dev SHELL=/bin/bash LANG=C.UTF-8 TERM=xterm-256color \
    PATH=/home/dev/.clients/node_modules/.bin:/usr/bin:/bin \
    TMPDIR=/home/dev/.scratch PYTHONDONTWRITEBYTECODE=1 "$@"
