#!/usr/bin/env bash
# pg_upgrade from PostgreSQL 15 to 18 loses nothing.
. test/lib.sh
. test/system/site.sh

# Both are conda-forge's. A minor release of 15 that is newer than the 18 can have column options
# that it does not know, and then no database can be upgraded.
old_config=$(test/conda.sh 15)
new_config=$(test/conda.sh 18)

export PG_CONFIG=$old_config
new_server
old=$server old_bin=$server/root$("$PG_CONFIG" --bindir)
sql 'CREATE EXTENSION fairshare'
make_site
make_roles
grant_site
for answer in answers stored_answers rights; do remember $answer; done
checksums=$(sql 'SHOW data_checksums')
test/server.sh halt "$old"

export PG_CONFIG=$new_config
new_server
new_bin=$server/root$("$PG_CONFIG" --bindir)
test/server.sh halt "$server"
[ "$checksums" = on ] || as_server_user "$new_bin/pg_checksums" --disable --no-sync "$server/run/data" &>/dev/null

run as_server_user env --chdir="$server/run" --unset=PGHOST "$new_bin/pg_upgrade" --no-sync --username=postgres \
	--old-bindir="$old_bin" --new-bindir="$new_bin" --old-datadir="$old/run/data" --new-datadir="$server/run/data"
is "$status" 0 'pg_upgrade succeeds'
[ "$status" = 0 ] || diag "$out" "$err" "$(grep -hi -A3 'error:' "$server"/run/data/pg_upgrade_output.d/*/log/pg_upgrade_dump_*.log)"

test/server.sh start "$server"
like "$(sql 'SHOW server_version')" '^18' 'this is the new server'
same answers 'every table and answer is the same'
same stored_answers 'the standing and its history need no refresh'
same rights 'each role may do what it could'
sql "SELECT fairshare_refresh('$site_time')" >/dev/null
same stored_answers 'a refresh works'
run fairshare load --cluster lab --as-of "$site_time" test/recordings/campus/sacct-epoch.txt
is "$status $err" '0 ' 'loading goes on'

done_testing
