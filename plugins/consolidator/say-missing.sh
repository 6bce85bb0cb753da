# `sh say-missing.sh CLIENT`: the answer to a prompt when the program cannot be started. The user is told only once.
cat > /dev/null
folder="${XDG_STATE_HOME:-$HOME/.local/state}/consolidator"
# Of several sessions at once, only one can make the second folder. If none can, nothing is said.
mkdir -p "$folder" && mkdir "$folder/told-missing-$1" || exit 0
echo '{"systemMessage": "consolidator: the plugin cannot start consolidator-plugin, so it does nothing. Install or upgrade the consolidator program, and put it on the PATH. This is said only once."}'
