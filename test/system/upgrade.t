#!/usr/bin/env bash
# pg_upgrade from PostgreSQL 15 to 18 loses nothing.
. test/lib.sh
. test/system/site.sh

old_bindir=$(pg_config --bindir)
config_of_18=$(test/conda.sh 18)

# The server's own programs, which find the extension in its folder.
bin_of_server() { echo "$server/root$("$PG_CONFIG" --bindir)"; }

# next_server PG_CONFIG [SETTING=VALUE...]: the server in use becomes the old one. Both are left halted.
next_server() {
	local checksums
	old=$server checksums=$(sql 'SHOW data_checksums')
	test/server.sh halt "$old"
	export PG_CONFIG=$1
	new_server "${@:2}"
	checksums+=" $(sql 'SHOW data_checksums')"
	test/server.sh halt "$server"
	[ "$checksums" != 'off on' ] || as_server_user "$(bin_of_server)/pg_checksums" --disable --no-sync "$server/run/data" &>/dev/null
}

# upgrade NAME
upgrade() {
	run as_server_user env --chdir="$server/run" --unset=PGHOST "$(bin_of_server)/pg_upgrade" --no-sync --username=postgres \
		--old-bindir="$old/root$old_bindir" --new-bindir="$(bin_of_server)" \
		--old-datadir="$old/run/data" --new-datadir="$server/run/data"
	is "$status" 0 "pg_upgrade succeeds $1"
	[ "$status" = 0 ] || diag "$out" "$err" "$(grep -hi -A3 'error:' "$server"/run/data/pg_upgrade_output.d/*/log/pg_upgrade_dump_*.log)"
	test/server.sh start "$server"
}

# From 15.20 on, PostgreSQL gives every column the option pg_attver, which an 18 from before that
# release refuses in any database. A site would take a newer 18; conda-forge may not have one.
hide_column_versions() {
	local database
	for database in postgres kept; do
		grep -qs pg_attver "$("$config_of_18" --includedir-server)/catalog/pg_attribute.h" ||
			PGDATABASE=$database sql "UPDATE pg_attribute SET attoptions = NULL WHERE attoptions::text ~ '^\\{pg_attver=\\d+\\}\$'"
	done
}

new_site
for answer in answers stored_answers rights schedule; do remember $answer; done
sql 'CREATE ROLE keeper SUPERUSER; CREATE DATABASE kept'
sql 'SET ROLE keeper; CREATE EXTENSION fairshare; RESET ROLE; ALTER ROLE keeper NOSUPERUSER' --dbname=kept
PGDATABASE=kept load_recording ties

if [ -e "$("$config_of_18" --sharedir)/extension/pg_cron.control" ]; then
	hide_column_versions
	next_server "$config_of_18" "${with_pg_cron[@]}"
	upgrade 'to 18'
	same schedule 'the schedule is kept'
else
	# conda-forge has no pg_cron, so the schedule takes an upgrade of its own, within 15.
	next_server pg_config "${with_pg_cron[@]}"
	upgrade 'with a schedule'
	same schedule 'the schedule is kept'

	sql 'DROP EXTENSION pg_cron'
	hide_column_versions
	next_server "$config_of_18"
	upgrade 'to 18'
fi

like "$(sql 'SHOW server_version')" '^18' 'this is the new server'
same answers 'every table and answer is the same'
is "$(sql "SET ROLE keeper; SELECT count(*) > 0 FROM fairshare.standing" --dbname=kept)" t 'an owner that is not a superuser is no obstacle'
same stored_answers 'the standing and its history need no refresh'
same rights 'each role may do what it could'
sql "SELECT fairshare_refresh('$site_time')" >/dev/null
same stored_answers 'a refresh works'
run fairshare load --cluster lab --as-of "$site_time" test/recordings/campus/sacct-epoch.txt
is "$status $err" '0 ' 'loading goes on'

done_testing
