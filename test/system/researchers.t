#!/usr/bin/env bash
# Real Unix users log in as the manual says, through the roles that fairshare_keep_roles() makes.
. test/lib.sh

[ "$(id -u)" = 0 ] || skip_all 'only root can act as other Unix users'

mkdir -m 777 "$scratch/sockets"
new_server
test/server.sh start "$server" "unix_socket_directories=$PGHOST,$scratch/sockets"
createdb slurm
export PGDATABASE=slurm
sql 'CREATE ROLE keeper SUPERUSER; SET ROLE keeper; CREATE EXTENSION fairshare; RESET ROLE; ALTER ROLE keeper NOSUPERUSER'
load_recording campus
as_of=$(recording_time campus)

# Every Debian has the users daemon, games and man.
sql "SET client_min_messages = error; SELECT fairshare_rename_user('u05', 'daemon'), fairshare_rename_user('u19', 'games')" >/dev/null
run sql 'SET ROLE keeper; SELECT fairshare_keep_roles()'
like "$err" 'ALTER ROLE keeper CREATEROLE' 'an owner that cannot create roles is told what it lacks'
sql 'ALTER ROLE keeper CREATEROLE; CREATE ROLE portal NOINHERIT'
is "$(sql "SET ROLE keeper; SELECT count(*) FROM fairshare_keep_roles(portal => 'portal') WHERE action = 'created'")" \
	"$(sql 'SELECT count(DISTINCT user_name) FROM fairshare.tree')" 'one call makes a role for each user'

{ echo 'local all postgres trust' && grep -m1 '^local .*peer$' docs/access.md; } >"$server/run/data/pg_hba.conf"
test/server.sh start "$server"
printf '%s\n' '[fairshare]' "host=$scratch/sockets" 'dbname=slurm' >"$scratch/pg_service.conf"
chmod a+r "$scratch/pg_service.conf"

as_unix_user() {
	env --chdir=/ --ignore-environment PATH="$PATH" PGSYSCONFDIR="$scratch" PGSERVICE=fairshare \
		setpriv --reuid="$1" --regid=nogroup --clear-groups "${@:2}"
}
users_seen="SELECT string_agg(DISTINCT user_name, ' ') FROM fairshare_rank('$as_of')"

run as_unix_user daemon fairshare explain --as-of "$as_of"
like "$status $out" '^0 .*daemon' 'a researcher is answered with no option and no password'
is "$(as_unix_user games psql -XAtc "$users_seen")" games 'each sees only their own rows'
run as_unix_user daemon psql -XAt --username=games -c "$users_seen"
like "$err" 'Peer authentication failed' 'and cannot log in as another'
run as_unix_user man psql -XAtc "$users_seen"
like "$err" 'no pg_hba.conf entry' 'a Unix user who is not in the tree stays out'
is "$(sql "SET SESSION AUTHORIZATION portal; BEGIN; SET LOCAL ROLE games; $users_seen; COMMIT")" games "a portal asks on a user's behalf"

sql "UPDATE fairshare.association SET user_name = 'man' WHERE user_name = 'games'; SELECT fairshare_refresh()" >/dev/null
is "$(as_unix_user man psql -XAtc "$users_seen")" man 'after a refresh, one who has joined gets in'
run as_unix_user games psql -XAtc "$users_seen"
like "$err" 'no pg_hba.conf entry' 'and one who has left does not'

done_testing
