#!/usr/bin/env bash
# The extension in a schema of its own, owned, fed and read by roles that are not superusers.
. test/lib.sh

owner=owner_$$ loader=loader_$$ reader=reader_$$
as_of=$(recording_time lifecycle)
as() { PGUSER=$1 sql "${@:2}"; }
ranking="SELECT account, user_name, raw_usage::real, rank FROM fairshare_rank('$as_of', 'lab')"

load_recording lifecycle
expected=$(sql "$ranking")

sql "CREATE ROLE $owner LOGIN SUPERUSER; CREATE ROLE $loader LOGIN; CREATE ROLE $reader LOGIN"
on_exit sql "DROP ROLE $owner, $loader, $reader" -d postgres
empty_database
as $owner 'CREATE SCHEMA "Our tools"; CREATE EXTENSION fairshare SCHEMA "Our tools"'
sql "ALTER ROLE $owner NOSUPERUSER; ALTER DATABASE $PGDATABASE SET search_path = \"Our tools\""
as $owner "SELECT fairshare_grant('$loader', 'load'), fairshare_grant('$reader', 'read')" >/dev/null

PGUSER=$loader load_recording lifecycle
is "$(as $reader "$ranking")" "$expected" 'one role loads and resets, and another reads'
as $loader "SELECT fairshare_refresh('$as_of')" >/dev/null
is "$(as $reader 'SELECT count(*) FROM fairshare.standing')" "$(wc -l <<<"$expected")" 'the loader refreshes'
is "$(as $reader "SELECT * FROM fairshare.health WHERE severity = 'error'")" '' 'with no error'
snapshots=(test/recordings/lifecycle/at/*)
PGUSER=$loader fairshare load --as-of "$as_of" "${snapshots[-1]}/sshare.txt" >/dev/null
PGUSER=$reader run fairshare check
is "$status" 0 'the reader checks'
PGUSER=$reader run fairshare load --as-of "$as_of" test/recordings/lifecycle/qos.txt
like "$status $err" '^2 .*permission denied' 'but cannot load'

as $owner "SELECT fairshare_purge('2026-01-13')" >/dev/null
is "$(as $reader "$ranking")" "$expected" 'the owner purges'
is "$(as $owner "SELECT fairshare_rename_user('leaver', 'gone')")" gone 'and renames'
PGUSER=$loader run fairshare adopt
is "$status" 0 'the loader adopts'

as $owner "CREATE TABLE mine AS TABLE fairshare.job; UPDATE mine SET cluster = 'annex'; SELECT fairshare_attach('annex', 'mine')" >/dev/null
is "$(as $reader "SELECT max(raw_usage) > 0 FROM fairshare_rank('$as_of', 'annex')")" t "the reader sees the owner's attached table"
sql "CREATE TABLE theirs AS TABLE mine"
run as $owner "SELECT fairshare_attach('annex', 'theirs'); SELECT * FROM fairshare_rank('$as_of', 'annex')"
like "$err" 'permission denied' 'the owner cannot attach what it may not read'
run as $owner "UPDATE fairshare.cluster SET jobs = '\"Our tools\".theirs' WHERE name = 'annex'; SELECT * FROM fairshare_rank('$as_of', 'annex')"
like "$err" 'permission denied' 'nor by editing fairshare.cluster'

done_testing
