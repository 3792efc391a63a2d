-- slurmdbd's own database as a cluster's source. Only columns that every release from 20.11 has are read.

CREATE OR REPLACE FUNCTION fairshare.named_tres(tres text, names jsonb) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'fairshare_named_tres';
COMMENT ON FUNCTION fairshare.named_tres IS 'Turns slurmdbd''s 1=8,4=1 into cpu=8,node=1, given {"1": "cpu", "4": "node"}';

CREATE OR REPLACE FUNCTION fairshare.check_slurmdbd_cluster(cluster text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    longest_table constant text := cluster || '_assoc_table';
BEGIN
    IF cluster = '' OR longest_table::name <> longest_table THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cluster name "%s" is empty or too long', cluster),
            HINT = 'Give the ClusterName with which slurmdbd''s tables begin. With "_assoc_table" it must fit a PostgreSQL name.';
    END IF;
END
$$;
COMMENT ON FUNCTION fairshare.check_slurmdbd_cluster IS 'Refuses a name whose tables PostgreSQL could not tell apart';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_attach_slurmdbd(cluster text, schema name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    runs constant text := format('%I.%I', schema, cluster || '_runs');
    tree constant text := format('%I.%I', schema, cluster || '_tree');
    -- MATERIALIZED, here and below, keeps the work on this side: slurmdbd's server only scans.
    tres_names constant text := format($sql$
        tres AS MATERIALIZED (SELECT id, type, name FROM %I.tres_table),
        tres_names AS MATERIALIZED (SELECT jsonb_object_agg(id, concat_ws('/', type, nullif(name, ''))) AS names FROM tres)
    $sql$, schema);
    -- A copy of the association table may lack these.
    optional_limits constant text := (
        SELECT string_agg(format('%s::%s AS %s', coalesce(quote_ident(a.attname), 'NULL'), l.type, l.name), ', ')
        FROM (VALUES ('max_wall_pj', 'bigint'), ('max_tres_mins_pj', 'text'), ('max_tres_pj', 'text'), ('max_tres_pn', 'text'),
                     ('grp_submit_jobs', 'bigint'), ('max_submit_jobs', 'bigint'),
                     ('grp_jobs_accrue', 'bigint'), ('max_jobs_accrue', 'bigint')) l (name, type)
        LEFT JOIN pg_attribute a ON a.attname = l.name AND a.attrelid = to_regclass(format('%I.%I', schema, cluster || '_assoc_table')));
    -- Only a replay needs these, and a copy of the job table may lack them.
    for_replay constant text := (
        SELECT string_agg(format(', %s AS %s', CASE WHEN a.attname IS NULL THEN c.otherwise ELSE c.expression END, c.name), '' ORDER BY c.place)
        FROM (VALUES (1, 'eligible_time', 'time_eligible', 'greatest(least(j.time_eligible, j.time_start), j.time_submit)::bigint', 'j.time_submit::bigint'),
                     (2, 'req_tres', 'tres_req', $sql$nullif(fairshare.named_tres(j.tres_req, (SELECT names FROM tres_names)), '')$sql$, 'NULL::text'),
                     (3, 'node_list', 'nodelist', $sql$nullif(j.nodelist::text, '')$sql$, 'NULL::text'),
                     (4, 'constraints', 'constraints', $sql$nullif(j.constraints::text, '')$sql$, 'NULL::text')) c (place, name, source, expression, otherwise)
        LEFT JOIN pg_attribute a ON a.attname = c.source AND a.attrelid = to_regclass(format('%I.%I', schema, cluster || '_job_table')));
BEGIN
    PERFORM fairshare.check_slurmdbd_cluster(cluster);
    EXECUTE format($sql$
        CREATE OR REPLACE VIEW %1$s AS
        WITH %2$s,
        association AS MATERIALIZED (SELECT id_assoc, acct, "user" FROM %3$I.%4$I),
        qos AS MATERIALIZED (SELECT id, name::text, usage_factor::float8 FROM %3$I.qos_table),
        -- A QOS that has been loaded has its own history, and what-ifs can change it.
        priced_qos AS MATERIALIZED (
            SELECT q.id, q.name,
                CASE WHEN NOT EXISTS (SELECT FROM fairshare.qos l WHERE l.cluster = %6$L AND l.name = q.name)
                     THEN q.usage_factor END AS usage_factor
            FROM qos q)
        SELECT CASE WHEN j.id_array_job > 0 AND j.id_array_task < 4294967294 THEN j.id_array_job || '_' || j.id_array_task
                    WHEN j.het_job_id > 0 AND j.het_job_offset < 4294967294 THEN j.het_job_id || '+' || j.het_job_offset
                    ELSE j.id_job::text END AS job_id,
            coalesce(nullif(j.account, ''), a.acct, 'root')::text AS account,
            coalesce(nullif(a."user", ''), j.id_user::text)::text AS user_name,
            j.partition::text, q.name AS qos, q.usage_factor,
            j.time_submit::bigint AS submit_time,
            -- On Slurm 22.05 the run after a resize keeps the job's first start.
            CASE WHEN j.time_end = 0 OR j.time_end >= j.time_submit THEN greatest(j.time_start, j.time_submit)
                 ELSE j.time_start END::bigint AS start_time,
            -- Nobody can mend a row that ends before it starts, so it counts as nothing.
            CASE WHEN j.time_end > 0 THEN greatest(j.time_end, j.time_start) END::bigint AS end_time,
            CASE WHEN j.timelimit BETWEEN 1 AND 2147483647 THEN j.timelimit::integer END AS time_limit,
            -- During a suspension the column holds a time from which to count.
            make_interval(secs => CASE WHEN j.time_suspended > 1e9 THEN extract(epoch FROM now()) - j.time_suspended
                                       ELSE j.time_suspended END) AS suspended,
            fairshare.named_tres(j.tres_alloc, (SELECT names FROM tres_names)) AS alloc_tres%7$s
        FROM %3$I.%5$I j
        LEFT JOIN association a ON a.id_assoc = j.id_assoc
        LEFT JOIN priced_qos q ON q.id = j.id_qos
        WHERE j.deleted = 0 AND j.time_start > 0
    $sql$, runs, tres_names, schema, cluster || '_assoc_table', cluster || '_job_table', cluster, for_replay);

    EXECUTE format($sql$
        CREATE OR REPLACE VIEW %1$s AS
        WITH RECURSIVE %2$s,
        stored AS MATERIALIZED (
            SELECT acct, "user", partition, parent_acct, shares, priority, grp_tres_mins, grp_tres_run_mins,
                grp_tres, grp_jobs, max_jobs, creation_time, mod_time, deleted, %5$s
            FROM %3$I.%4$I),
        association AS (
            SELECT *, to_timestamp(creation_time) AS created,
                CASE WHEN deleted = 0 THEN 'infinity' ELSE to_timestamp(mod_time) END AS removed
            FROM stored),
        -- Only today's parents are stored, and a parent may be younger than what was moved below it.
        needed AS (
            SELECT acct, min(created) AS created, max(removed) AS removed FROM association GROUP BY acct
            UNION
            SELECT a.parent_acct, n.created, n.removed
            FROM needed n JOIN association a ON a.acct = n.acct AND a."user" = '' AND a.parent_acct <> ''),
        period AS (SELECT acct, min(created) AS created, max(removed) AS removed FROM needed GROUP BY acct)
        SELECT a.acct::text AS account, nullif(a."user", '')::text AS user_name,
            nullif(a.partition, '')::text AS partition, nullif(a.parent_acct, '')::text AS parent_account,
            CASE WHEN a.shares = 2147483647 THEN 'parent' ELSE a.shares::text END AS shares,
            coalesce(p.created, a.created) AS valid_from, coalesce(p.removed, a.removed) AS valid_until,
            a.priority::bigint,
            fairshare.named_tres(a.grp_tres_mins, t.names) AS grp_tres_mins,
            fairshare.named_tres(a.grp_tres_run_mins, t.names) AS grp_tres_run_mins,
            fairshare.named_tres(a.grp_tres, t.names) AS grp_tres,
            a.grp_jobs::bigint, a.max_jobs::bigint, a.max_wall_pj AS max_wall,
            fairshare.named_tres(a.max_tres_mins_pj, t.names) AS max_tres_mins,
            fairshare.named_tres(a.max_tres_pj, t.names) AS max_tres,
            fairshare.named_tres(a.max_tres_pn, t.names) AS max_tres_per_node,
            a.grp_submit_jobs, a.max_submit_jobs, a.grp_jobs_accrue, a.max_jobs_accrue
        FROM association a CROSS JOIN tres_names t
        LEFT JOIN period p ON p.acct = a.acct AND a."user" = ''
        WHERE coalesce(p.created, a.created) < coalesce(p.removed, a.removed)
    $sql$, tree, tres_names, schema, cluster || '_assoc_table', optional_limits);

    -- A wrong password or cluster name should fail now.
    EXECUTE format('SELECT EXISTS (SELECT FROM %s), EXISTS (SELECT FROM %s)', tree, runs);
    PERFORM @extschema@.fairshare_attach(cluster, runs::regclass, tree::regclass);
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_attach_slurmdbd IS
    'Makes a copy of slurmdbd''s tables in this schema the source of the cluster''s jobs and tree';

CREATE OR REPLACE FUNCTION fairshare.refuse_write() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE read_only_sql_transaction USING MESSAGE = format('table "%s" belongs to slurmdbd, and is read-only', TG_TABLE_NAME);
END
$$;
COMMENT ON FUNCTION fairshare.refuse_write IS 'Keeps slurmdbd''s tables read-only, whatever their account may do';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_connect_slurmdbd(cluster text, host text, user_name text, password text,
    database text DEFAULT 'slurm_acct_db', port integer DEFAULT 3306) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    -- Of both the foreign server and the schema
    home constant name := 'slurmdbd_' || cluster;
    remote_table text;
    columns text;
BEGIN
    IF num_nulls(cluster, host, user_name, password, database, port) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'no argument of fairshare_connect_slurmdbd() may be null';
    END IF;
    -- MariaDB's client would take an empty host, or port 0, for its own defaults.
    IF host !~ '^[^[:space:]]+$' OR port NOT BETWEEN 1 AND 65535 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cannot connect to host "%s" at port %s', host, port),
            HINT = 'Give the StorageHost and StoragePort of slurmdbd.conf. A port is from 1 to 65535.';
    END IF;
    PERFORM fairshare.check_slurmdbd_cluster(cluster);
    IF NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'mysql_fdw') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'reading slurmdbd''s database needs the extension mysql_fdw',
            HINT = format('On Debian, install postgresql-%s-mysql-fdw.', current_setting('server_version_num')::integer / 10000);
    END IF;
    CREATE EXTENSION IF NOT EXISTS mysql_fdw SCHEMA @extschema@;

    EXECUTE format('CREATE SCHEMA IF NOT EXISTS %I', home);
    -- Whoever owns the schema can replace the tables in it.
    IF (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = home) <> current_user THEN
        RAISE duplicate_schema USING MESSAGE = format('schema "%s" exists, and belongs to another role', home);
    END IF;
    EXECUTE format(CASE WHEN EXISTS (SELECT FROM pg_foreign_server WHERE srvname = home)
                        THEN 'ALTER SERVER %I OPTIONS (SET host %L, SET port %L)'
                        ELSE 'CREATE SERVER %I FOREIGN DATA WRAPPER mysql_fdw OPTIONS (host %L, port %L, fetch_size ''10000'')' END,
                   home, host, port);
    EXECUTE format('DROP USER MAPPING IF EXISTS FOR CURRENT_USER SERVER %I', home);
    EXECUTE format('CREATE USER MAPPING FOR CURRENT_USER SERVER %I OPTIONS (username %L, password %L)',
                   home, user_name, password);

    FOR remote_table, columns IN VALUES
        ('tres_table', 'id bigint, type text, name text'),
        ('qos_table', 'id bigint, name text, usage_factor float8'),
        (cluster || '_assoc_table',
         'id_assoc bigint, acct text, "user" text, partition text, parent_acct text, shares bigint, priority bigint, '
         'grp_tres_mins text, grp_tres_run_mins text, grp_tres text, grp_jobs bigint, max_jobs bigint, '
         'max_wall_pj bigint, max_tres_mins_pj text, max_tres_pj text, max_tres_pn text, '
         'grp_submit_jobs bigint, max_submit_jobs bigint, grp_jobs_accrue bigint, max_jobs_accrue bigint, '
         'creation_time bigint, mod_time bigint, deleted bigint'),
        (cluster || '_job_table',
         'id_job bigint, id_array_job bigint, id_array_task bigint, het_job_id bigint, het_job_offset bigint, '
         'id_assoc bigint, id_user bigint, id_qos bigint, account text, partition text, time_submit bigint, '
         'time_start bigint, time_end bigint, time_suspended bigint, timelimit bigint, tres_alloc text, deleted bigint, '
         'time_eligible bigint, tres_req text, nodelist text, constraints text')
    LOOP
        EXECUTE format('CREATE FOREIGN TABLE IF NOT EXISTS %1$I.%2$I (%3$s) SERVER %1$I OPTIONS (dbname %4$L, table_name %2$L)',
                       home, remote_table, columns, database);
        -- One that an earlier release made has fewer columns.
        EXECUTE format('ALTER FOREIGN TABLE %I.%I OPTIONS (SET dbname %L), ADD IF NOT EXISTS %s',
                       home, remote_table, database, replace(columns, ', ', ', ADD IF NOT EXISTS '));
        EXECUTE format('CREATE OR REPLACE TRIGGER read_only BEFORE INSERT OR UPDATE OR DELETE ON %I.%I '
                       'EXECUTE FUNCTION fairshare.refuse_write()', home, remote_table);
    END LOOP;
    PERFORM @extschema@.fairshare_attach_slurmdbd(cluster, home);
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_connect_slurmdbd IS
    'Makes slurmdbd''s live database, read through mysql_fdw, the source of the cluster''s jobs and tree';
