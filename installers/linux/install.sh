#!/bin/sh
# Installs Mocap Studio for this user, or with --uninstall removes it. Projects and preferences are never touched.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
target=$HOME/.local/lib/mocap-studio
link=$HOME/.local/bin/mocap-studio
entry=$data/applications/mocap-studio.desktop
types=$data/mime/packages/mocap-studio.xml
drawing=$data/icons/hicolor/scalable/apps/mocap-studio.svg
picture=$data/icons/hicolor/256x256/apps/mocap-studio.png

refresh() {
    update-mime-database "$data/mime" >/dev/null 2>&1 || true
    update-desktop-database "$data/applications" >/dev/null 2>&1 || true
    touch -c "$data/icons/hicolor"
}

link_is_ours() {
    [ "$(readlink "$link")" = "$target/mocap-studio" ]
}

copy_application() {
    # The earlier version stays until the new one is whole.
    mkdir -p "$(dirname "$target")"
    rm -rf "$target.new"
    mkdir "$target.new"
    for part in mocap-studio _internal share licenses install.sh; do
        cp -RPp "$here/$part" "$target.new/" || { rm -rf "$target.new"; exit 1; }
    done
    rm -rf "$target"
    mv "$target.new" "$target"
}

write_entry() {
    # A desktop entry escapes twice: for the quoted argument, then for the string.
    quoted=$(printf '%s' "$target/mocap-studio" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    mkdir -p "$(dirname "$entry")"
    { grep -v '^Exec=' "$target/share/mocap-studio.desktop"; printf 'Exec="%s" %%F\n' "$quoted"; } >"$entry"
}

case ${1:-} in
"")
    [ -d "$here/_internal" ] || { echo "Run the install.sh of the unpacked archive." >&2; exit 2; }
    [ "$here" = "$(readlink -f "$target")" ] || copy_application
    write_entry
    install -Dm644 "$target/share/mocap-studio.xml" "$types"
    install -Dm644 "$target/share/mocap-studio.svg" "$drawing"
    install -Dm644 "$target/share/mocap-studio.png" "$picture"
    refresh
    echo "Installed Mocap Studio in $target. It is in the applications menu."
    if link_is_ours || { [ ! -e "$link" ] && [ ! -L "$link" ]; }; then
        mkdir -p "$(dirname "$link")"
        ln -sf "$target/mocap-studio" "$link"
        case :$PATH: in *":$(dirname "$link"):"*) ;; *) echo "For the command, add $(dirname "$link") to PATH." ;; esac
    else
        echo "$link belongs to another installation, and was left as it is."
    fi
    echo "To remove it: $target/install.sh --uninstall"
    ;;
--uninstall)
    if link_is_ours; then rm "$link"; fi
    rm -f "$entry" "$types" "$drawing" "$picture"
    rm -rf "$target"
    refresh
    echo "Removed Mocap Studio. Projects, preferences and plugins were kept."
    ;;
*)
    echo "usage: install.sh [--uninstall]" >&2
    exit 2
    ;;
esac
