#!/bin/sh
# Puts Earmark in this user's menu of applications. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
mkdir -p "$menu"
{
    cat "$here/Earmark.desktop"
    printf 'Path=%s\nIcon=%s/earmark.svg\n' "$here" "$here" | sed 's/\\/\\\\/g'
} >"$menu/Earmark.desktop"
echo "Earmark is in the menu. To take it out, delete $menu/Earmark.desktop"
