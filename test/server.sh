#!/usr/bin/env bash
# A throwaway PostgreSQL server that runs this checkout's build on a private socket.
#
#   server.sh start DIR [SETTING=VALUE...]   create or restart it; then ". DIR/env" to connect
#   server.sh install DIR                    copy in a new build, for new connections
#   server.sh halt DIR                       stop it and keep DIR for another start
#   server.sh single DIR [OPTION...] NAME    run a halted one's database in single-user mode
#   server.sh stop DIR                       stop it and delete DIR
#
# PG_CONFIG picks the PostgreSQL, COPT adds compiler options, and SERVER_PRELOAD libraries.
#
# PostgreSQL finds its files relative to its executable. DIR therefore holds a copy of that and
# links to everything else, and no installed copy of the extension is read or changed.
set -euo pipefail

top=$(cd "$(dirname "$0")/.." && pwd)
action=$1 dir=$2
shift 2
pg_config=${PG_CONFIG:-pg_config}
bindir=$("$pg_config" --bindir)

as_server_user() {
	[ -z "${SERVER_PRELOAD:-}" ] || set -- env LD_PRELOAD="$SERVER_PRELOAD" "$@"
	if [ "$(id -u)" = 0 ]; then
		(cd / && setpriv --reuid=nobody --regid=nogroup --clear-groups "$@")
	else
		"$@"
	fi
}

mirror_installation() {
	local folder
	for folder in "$bindir" "$("$pg_config" --pkglibdir)" "$("$pg_config" --sharedir)"; do
		mkdir -p "$dir/root$folder"
		cp -rsn "$folder/." "$dir/root$folder"
	done
	find "$dir/root" -type l -name 'fairshare*' -delete
	cp --remove-destination "$bindir"/{postgres,initdb,pg_ctl} "$dir/root$bindir"
	[ ! -d "$bindir/../conda-meta" ] || relocate_conda_build
}

# conda's builds only look where conda wrote into them, and it leaves room there for longer paths.
relocate_conda_build() {
	OLD=${bindir%/bin} ROOT=$dir/root perl -0777 -pi -e \
		's{(\Q$ENV{OLD}\E/[^\0]*)\0{${\length $ENV{ROOT}}}(?=\0)}{$ENV{ROOT}$1}g' "$dir/root$bindir/postgres"
}

# A build for another PostgreSQL, or with other options in COPT, has a folder of its own.
install_build() {
	local build=$top
	if [ "$pg_config" != pg_config ] || [ -n "${COPT:-}" ]; then
		build=$top/build/$(cksum <<<"$bindir ${COPT:-}" | cut -d' ' -f1)
		mkdir -p "$build"
	fi
	# Tests that run side by side share the build.
	flock "$build" make -s -C "$build" -f "$top/Makefile" -j2 install DESTDIR="$dir/root" \
		PG_CONFIG="$pg_config" >/dev/null
	chmod -R a+rX "$dir/root"
}

create() {
	mkdir -p "$dir/run"
	chmod 711 "$dir"
	chmod 700 "$dir/run"
	[ "$(id -u)" != 0 ] || chown nobody "$dir/run"
	mirror_installation
	install_build
	as_server_user "$dir/root$bindir/initdb" -D "$dir/run/data" -U postgres -A trust -E UTF8 \
		--locale=C.UTF-8 --no-sync >/dev/null
	printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$dir/run'" "port = 5432" \
		"fsync = off" "timezone = UTC" >>"$dir/run/data/postgresql.conf"
	# shellcheck disable=SC2016  # $PATH is for the shell that reads the file
	printf 'unset PGSERVICE PGHOSTADDR\nexport PGHOST=%q PGPORT=5432 PGUSER=postgres PGDATABASE=postgres PATH=%q:"$PATH"\n' \
		"$dir/run" "$dir/root$bindir" >"$dir/env"
}

control() {
	as_server_user "$dir/root$bindir/pg_ctl" -s -w -D "$dir/run/data" -l "$dir/run/log" "$@"
}

case $action in
start)
	if [ -f "$dir/env" ]; then install_build; else create; fi
	for setting; do
		echo "${setting%%=*} = '${setting#*=}'" >>"$dir/run/data/postgresql.conf"
	done
	if control status >/dev/null; then control restart -m fast; else control start; fi
	;;
install) install_build ;;
single) as_server_user "$dir/root$bindir/postgres" --single -D "$dir/run/data" "$@" ;;
halt) control stop -m fast --timeout 600 ;;
stop)
	[ -d "$dir/run" ] || exit 0
	control stop -m immediate 2>/dev/null || true
	rm -rf "$dir"
	;;
*)
	echo "usage: server.sh start|install|halt|single|stop DIR" >&2
	exit 2
	;;
esac
