#!/usr/bin/env bash
# slurmdbd's database in a real MariaDB, read through mysql_fdw, ranks as the exports do.
. test/lib.sh
. test/system/memory.sh

test/packages.sh postgresql-@-mysql-fdw mariadb-server mariadb-client-core
# A server knows only the extensions that were installed before it was made.
new_server

mariadb_options=(--no-defaults "--user=$(id -un)" "--datadir=$scratch/maria" "--tmpdir=$scratch")
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
maria() { mariadb --no-defaults --socket="$scratch/maria.sock" --user=root --batch --skip-column-names "$@"; }

mariadb-install-db "${mariadb_options[@]}" --auth-root-authentication-method=normal --skip-test-db >/dev/null
PATH=$PATH:/usr/sbin mariadbd "${mariadb_options[@]}" --socket="$scratch/maria.sock" --bind-address=127.0.0.1 \
	--port="$port" --skip-name-resolve --innodb-flush-log-at-trx-commit=0 2>"$scratch/maria.log" &
mariadb_pid=$!
on_exit wait $mariadb_pid
on_exit kill $mariadb_pid
until maria --execute 'DO 1' 2>/dev/null; do
	kill -0 $mariadb_pid
	sleep 0.2
done
maria --execute "CREATE USER fairshare@'127.0.0.1' IDENTIFIED BY 'it''s secret'; GRANT SELECT ON *.* TO fairshare@'127.0.0.1'"

# ranking TIME [WHAT_IF]
ranking() {
	sql "SELECT account, user_name, partition, raw_shares, round(raw_usage::numeric, 3), round(fairshare::numeric, 9), rank
		FROM fairshare_rank('$1', what_if => nullif('${2:-}', ''))"
}

# connect DATABASE [PASSWORD [CLUSTER]]
connect() { sql "SELECT fairshare_connect_slurmdbd('${3:-lab}', '127.0.0.1', 'fairshare', '${2:-it''s secret}', '$1', $port)"; }

for recording in campus lifecycle; do
	folder=test/recordings/$recording as_of=$(recording_time $recording)
	maria --execute "CREATE DATABASE $recording"
	maria $recording <"$folder/slurmdbd.sql"

	new_database
	load_recording $recording
	exports=$PGDATABASE
	new_database
	connect $recording >/dev/null
	load_inputs $recording <<<"$as_of $folder/slurm.conf $folder/scontrol-config.txt $folder/scontrol-partitions.txt"

	is "$(ranking "$as_of")" "$(PGDATABASE=$exports ranking "$as_of")" "$recording: the ranking is that of the exports"
	runs="SELECT job_id, account, user_name, partition, qos, start_time, round(charged::numeric, 3)
		FROM fairshare_job_usage(as_of => '$as_of') WHERE job_id IS NOT NULL ORDER BY 1, 6"
	is "$(sql "$runs")" "$(PGDATABASE=$exports sql "$runs")" "$recording: so is each run"

	requests="SELECT job_id, %s, fairshare_tres(req_tres, 'cpu') FROM %s ORDER BY 1, 2"
	# shellcheck disable=SC2059  # one query for both
	is "$(sql "$(printf "$requests" eligible_time slurmdbd_lab.lab_runs)")" \
		"$(PGDATABASE=$exports sql "$(printf "$requests" 'extract(epoch FROM eligible_time)::bigint' 'fairshare.job WHERE start_time IS NOT NULL')")" \
		"$recording: and what a replay needs of it"

	[ $recording = campus ] || continue
	replay="SET client_min_messages = error; SELECT job_id, start_time, end_time FROM fairshare_replay(NULL, '2000-01-01', '$as_of')
		WHERE end_time < '$as_of' ORDER BY 1"
	is "$(sql "$replay")" "$(PGDATABASE=$exports sql "$replay")" 'the replay is that of the exports'
	fairshare load --cluster lab --as-of "$as_of" "$folder/qos.txt" >/dev/null
	what_if=$(sql "SELECT 'QOS=' || min(qos) || ' UsageFactor=7' FROM slurmdbd_lab.lab_runs")
	is "$(ranking "$as_of" "$what_if")" "$(PGDATABASE=$exports ranking "$as_of" "$what_if")" 'a loaded QOS can be changed by a what-if'
done

members() { sql "SELECT string_agg(user_name, ',') FROM fairshare_rank(to_timestamp($1)) WHERE user_name IN ('joiner', 'leaver')"; }
is "$(members 1768251255) $(members 1768251256) $(members 1768294455) $(members 1768294456)" \
	'leaver joiner,leaver joiner,leaver joiner' 'users come and go at the second that slurmdbd recorded'

maria lifecycle --execute "
	INSERT INTO lab_assoc_table (creation_time, acct, parent_acct, lft, rgt) VALUES (1768300000, 'science', 'root', 0, 0);
	UPDATE lab_assoc_table SET parent_acct = 'science' WHERE acct = 'bio' AND user = '';
	UPDATE lab_job_table SET time_end = time_start - 5 WHERE id_job = 8;
	UPDATE lab_job_table SET id_assoc = 0 WHERE id_job = 9"
is "$(sql "SELECT parent_account FROM fairshare_rank(to_timestamp(1768250000)) WHERE account = 'bio' AND user_name IS NULL")" \
	science 'changes show at once, and an account may be older than its parent'
is "$(sql "SELECT end_time - start_time FROM slurmdbd_lab.lab_runs WHERE job_id = '8'")" 0 'a run that ends before its start counts as nothing'
is "$(sql "SELECT account, user_name FROM slurmdbd_lab.lab_runs WHERE job_id = '9'")" 'chem|20004' 'a run without an association keeps its account'

maria --execute "GRANT DELETE ON *.* TO fairshare@'127.0.0.1'"
run sql 'DELETE FROM slurmdbd_lab.lab_job_table'
like "$err" 'is read-only' 'the tables cannot be written, even by an account that may'

sql "CREATE ROLE dbd_reader_$$; SELECT fairshare_grant('dbd_reader_$$', 'read'), fairshare_refresh('$as_of')" >/dev/null
on_exit sql "DROP OWNED BY dbd_reader_$$; DROP ROLE dbd_reader_$$"
is "$(PGOPTIONS="-c role=dbd_reader_$$" ranking "$as_of")" "$(ranking "$as_of")" 'a reader needs no login to MariaDB'
is "$(sql 'SELECT DISTINCT extract(epoch FROM data_through)::bigint FROM fairshare.standing')" \
	"$(maria lifecycle --execute 'SELECT max(time_end) FROM lab_job_table')" 'the standing knows how far the jobs reach'

before=$(ranking "$as_of")
run connect lifecycle wrong
like "$err" 'Access denied' 'a wrong password fails at once'
run connect lifecycle "it''s secret" elsewhere
like "$err" "elsewhere_assoc_table' doesn't exist" 'so does a wrong cluster'
connect lifecycle >/dev/null
is "$(ranking "$as_of")" "$before" 'the call can be repeated'

like "$(sql "\\i test/extreme_calls.sql
	SET client_min_messages = error;
	INSERT INTO own_server VALUES ('host', '127.0.0.1'), ('port', $port);
	INSERT INTO ordinary VALUES ('user_name', 'fairshare'), ('password', 'it''s secret'), ('database', 'lifecycle');
	SELECT count(*), string_agg(pg_temp.fault(query), E'\n')
	FROM (SELECT DISTINCT query FROM call WHERE function = 'fairshare_connect_slurmdbd'::regproc) c" -v as_of="$as_of")" \
	'^[0-9]{2}\|$' 'no cluster, user, password or database crashes the call'
# Each call makes tables anew, and the catalog caches take a while to settle.
steady $((4 * slow_calls)) "fairshare_connect_slurmdbd('lab', '127.0.0.1', 'fairshare', 'it''s secret', 'lifecycle', $port)"

sql "CREATE SCHEMA copy;
	SELECT format('CREATE TABLE copy.%1\$I AS TABLE slurmdbd_lab.%1\$I', foreign_table_name)
	FROM information_schema.foreign_tables WHERE foreign_table_schema = 'slurmdbd_lab' \\gexec
	ALTER TABLE copy.lab_job_table ALTER time_start TYPE numeric(20), ALTER time_end TYPE numeric(20), ALTER account TYPE varchar;
	SELECT fairshare_attach_slurmdbd('lab', 'copy');
	SET client_min_messages = warning;
	DROP SERVER slurmdbd_lab CASCADE" >/dev/null
is "$(ranking "$as_of")" "$before" 'a copy in PostgreSQL ranks the same'
steady "$slow_calls" "fairshare_attach_slurmdbd('lab', 'copy')"

# This server has no mysql_fdw, so nothing could be reached even if a check were missing.
new_server
rm "$server/root$(pg_config --sharedir)"/extension/mysql_fdw*
[ "$(has_extension mysql_fdw || echo absent)" = absent ]
sql 'CREATE EXTENSION fairshare'
refused() {
	run sql "SELECT fairshare_connect_slurmdbd('lab', $1, 'fairshare', '', port => $2)"
	like "$err" "$3" "host $1 at port $2 is refused"
}
for host in "''" "' '"; do refused "$host" "$port" 'cannot connect to host'; done
for odd_port in 0 -1 65536 2147483647; do refused "'127.0.0.1'" $odd_port 'cannot connect to host'; done
refused NULL "$port" 'may be null'
refused "'127.0.0.1'" NULL 'may be null'
refused "'127.0.0.1'" "$port" 'needs the extension mysql_fdw'

done_testing
