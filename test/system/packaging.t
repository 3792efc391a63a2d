#!/usr/bin/env bash
# Each way of installing gives a working extension and command. All of them install below a
# throwaway server's folder, and build the last commit.
. test/lib.sh

git rev-parse --git-dir >/dev/null 2>&1 || skip_all 'not a git checkout'
test/packages.sh build-essential debhelper postgresql-server-dev-all pgxnclient
version=$(sed -n "s/^default_version = '\(.*\)'/\1/p" fairshare.control)
bindir=$(pg_config --bindir)
new_server

uninstall() {
	find "$server/root" -name 'fairshare*' -prune -exec rm -rf {} +
	is "$(has_extension fairshare || echo absent)" absent "before $1, the server has no extension"
}

# quietly NAME FOLDER COMMAND...: a check that shows the command's output only if it fails.
quietly() {
	run env -C "$2" MAKEFLAGS=-j2 "${@:3}"
	if [ "$status" = 0 ]; then pass "$1"; else fail "$1" "$(tail -n30 <<<"$out$err")"; fi
}

# ranks_a_site NAME COMMAND_FOLDER
ranks_a_site() {
	local PATH=$2:$PATH
	is "$(command -v fairshare)" "$2/fairshare" "$1: the command is installed"
	like "$(fairshare --version)" "$version" "$1: it has the extension's version"
	new_database
	load_recording campus
	is "$(sql '\i test/recorded.sql
		\i test/compare.sql
		SELECT bool_and(equal) FROM recorded_comparison' -v recording=campus)" t "$1: a recorded site is ranked as by Slurm"
}

uninstall 'the clone'
git clone --quiet "file://$PWD" "$scratch/clone" 2>/dev/null
quietly 'a clone builds' "$scratch/clone" make COPT=-O0
quietly 'and installs' "$scratch/clone" make install DESTDIR="$server/root"
ranks_a_site clone "$server/root$bindir"
quietly 'make installcheck passes' "$scratch/clone" make installcheck
quietly 'make uninstall runs' "$scratch/clone" make uninstall DESTDIR="$server/root"
is "$(find "$server/root" -name 'fairshare*' ! -type d)" '' 'and leaves nothing behind'

uninstall PGXN
quietly 'make dist runs' "$scratch/clone" make dist
is "$(python3 -c 'import json; m = json.load(open("META.json")); print(m["version"], m["provides"]["fairshare"]["version"])')" \
	"$version $version" "META.json has the extension's version"
quietly 'pgxn installs the archive' "$scratch" env COPT=-O0 DESTDIR="$server/root" pgxn install --nosudo "./clone/fairshare-$version.zip"
ranks_a_site PGXN "$server/root$bindir"

uninstall 'the .deb'
git -C "$scratch/clone" clean -qfdx
quietly 'debian/control follows from control.in' "$scratch/clone" pg_buildext updatecontrol
quietly 'the packages build' "$scratch/clone" env DEB_BUILD_OPTIONS=nocheck DEB_BUILD_PROFILES=nocheck \
	dpkg-buildpackage --build=binary --no-sign
for package in "$scratch"/*fairshare_"$version"_*.deb; do
	dpkg-deb --extract "$package" "$server/root"
done
ranks_a_site .deb "$server/root/usr/bin"
ok '.deb: it has the man page' test -s "$server/root/usr/share/man/man1/fairshare.1.gz"
ok '.deb: and the completion' test -s "$server/root/usr/share/bash-completion/completions/fairshare"

done_testing
