-- Each row of src/core/limit_kinds.h from end to end, and the rules that no recording shows.
BEGIN;
SELECT no_plan();
SET LOCAL client_min_messages = warning;
\i test/queue_site.sql

CREATE FUNCTION pg_temp.limits(what_if text DEFAULT NULL) RETURNS SETOF fairshare.limit_row
LANGUAGE sql AS $$ SELECT * FROM fairshare_limits('ana', as_of => '2026-03-04T12:00Z', what_if => what_if) $$;

-- A limit's column is known by its comment, which begins with Slurm's name for it.
CREATE TEMP TABLE kind AS
SELECT c.relname::text AS holder, a.attname::text AS column_name, name,
       CASE a.atttypid WHEN 'text'::regtype THEN 'cpu=7' ELSE '7' END AS value
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid,
     substring(col_description(c.oid, a.attnum) FROM '^((?:Grp|Max|Min)\w+):') name
WHERE c.oid = ANY ('{fairshare.association,fairshare.qos}'::regclass[]) AND name IS NOT NULL;
SELECT cmp_ok(count(*), '>=', 34::bigint, 'the columns of limits are found') FROM kind;

SELECT is_empty($$
    SELECT holder, name FROM kind WHERE NOT EXISTS (
        SELECT FROM pg_temp.limits(format('%s %s=%s', CASE holder WHEN 'qos' THEN 'QOS=normal' ELSE 'Account=bio' END, name, value))
        WHERE limit_name = name AND limit_value = 7)$$, 'a what-if sets each limit');

SELECT count(*) AS loads FROM (
    SELECT format(E'%s|%s\n%s|%s\n%s', CASE holder WHEN 'qos' THEN 'Name' ELSE 'Account|User|ParentName|Share' END, string_agg(name, '|'),
                  CASE holder WHEN 'qos' THEN 'normal' ELSE 'bio||root|1' END, string_agg(value, '|'),
                  CASE holder WHEN 'association' THEN format(E'bio|ana||1%1$s\nbio|bo||1%1$s\nchem||root|1%1$s\nchem|cy||1%1$s\n',
                                                             repeat('|', count(*)::integer)) END) AS file
    FROM kind GROUP BY holder) f, fairshare_load(convert_to(file, 'UTF8'), 'hpc', NULL, '2026-03-05T00:00Z') \gset
SELECT bag_eq($$SELECT CASE WHEN qos IS NULL THEN 'association' ELSE 'qos' END, limit_name, limit_value
                FROM fairshare_limits('ana', as_of => '2026-03-06')$$,
              $$SELECT holder, name, 7::float8 FROM kind$$, 'sacctmgr''s tables set each limit');
SELECT bag_has($$SELECT replace(kind, 'account', 'association'), attribute FROM fairshare.audit_changes$$,
               $$SELECT holder, name FROM kind$$, 'and audit_changes shows each');

SELECT pg_temp.pend('1', 'ana', 'cpu=100,mem=8G,node=2', '2 days');
SELECT is(explanation, 'A job may run for 1 day (MaxWall of QOS normal) and this one asks for 2 days, so it can never start unless '
    'it asks for less or the limit is raised. squeue said Priority, which can hide a limit.', 'MaxWall')
FROM pg_temp.why('1', 'QOS=normal MaxWall=1-0');
SELECT is((pg_temp.why('1', what_if)).reason, reason, what_if) FROM (VALUES
    ('QOS=normal MaxWallDurationPerJob=2-0', 'Priority'),
    ('QOS=normal MaxWall=60; QOS=normal MaxWall=-1', 'Priority'),
    ('Account=bio MaxWall=60; QOS=normal MaxWall=3-0', 'Priority'),
    ('Account=bio MaxTRES=mem=4G; Account=bio User=ana MaxTRES=cpu=200', 'AssocMaxMemPerJob'),
    ('Account=bio MaxWall=60; AccountingStorageEnforce=none', 'Priority'),
    ('PartitionName=cpu MaxTime=60; AccountingStorageEnforce=none', 'PartitionTimeLimit'),
    ('PartitionName=cpu MaxTime=60; QOS=normal Flags=PartitionTimeLimit', 'Priority'),
    ('PartitionName=cpu MaxNodes=1', 'PartitionNodeLimit'),
    ('QOS=normal MinTRES=gres/gpu=1', 'QOSMinGRES'),
    ('Account=bio GrpTRES=cpu=50; QOS=normal LimitFactor=2', 'Priority'),
    ('Account=bio GrpTRES=cpu=150; QOS=normal LimitFactor=0.5', 'AssocGrpCpuLimit'),
    ('QOS=normal GrpTRES=cpu=50 LimitFactor=2', 'QOSGrpCpuLimit'),
    ('QOS=normal Flags=Relative MaxTRESPU=cpu=10', 'Priority'),
    ('QOS=normal Flags=Relative MaxTRESPU=cpu=10; PartitionName=cpu QOS=normal', 'QOSMaxCpuPerUserLimit'),
    ('QOS=normal Flags=Relative MaxTRES=mem=1', 'Priority'),
    ('QOS=normal Flags=Relative MaxTRES=mem=1; ClusterTRES=mem=700G', 'QOSMaxMemoryPerJob')) v (what_if, reason);
SELECT is(array_agg(limit_value ORDER BY tres), '{4,NULL}', 'partitions that add up give a total; an unknown one gives no number')
FROM pg_temp.limits('QOS=normal Flags=Relative GrpTRES=gres/gpu=50,mem=50');
SELECT throws_ok($$SELECT pg_temp.limits('QOS=normal MaxWall=soon')$$, '22023', 'invalid value for MaxWall: "soon"', 'a bad duration');

SELECT pg_temp.pend('2_[1-9:2,20%3]', 'bo'), pg_temp.run('3', 'bo', 'cpu=1', '1 hour', '1 day');
SELECT results_eq($$SELECT limit_name, used FROM pg_temp.limits('QOS=normal MaxSubmitPA=10 MaxJobsPA=5') ORDER BY 1$$,
    $$VALUES ('MaxJobsPerAccount', 1::float8), ('MaxSubmitJobsPerAccount', 8)$$, 'each task of an array is a submitted job');

SELECT pg_temp.pend('8', 'ana', qos => 'high');
SELECT is(array_agg(qos), '{high}', 'the QOS of a queued job is listed where the tree names none') FROM pg_temp.limits('QOS=high MaxWall=1-0');

SELECT pg_temp.pend('4', 'cy', reason => 'MaxCpuRunMinsPerUser'), pg_temp.pend('5', 'cy', reason => 'MaxGRESPerAccount');
SELECT matches((pg_temp.why('4')).explanation, 'you have reached the limit MaxTRESRunMinsPerUser of its QOS', 'a user''s reason that begins with Max');
SELECT matches((pg_temp.why('5')).explanation, 'its account has reached the limit MaxTRESPerAccount of its QOS', 'and an account''s');

-- Slurm gave 799 for such a job: all 16 CPUs of its node.
SELECT is(round(job_size), 799::float8, 'the size term in an exclusive partition')
FROM fairshare_priority(:'now', what_if => 'PriorityWeightJobSize=5000 ClusterCPUs=134 ClusterNodes=5; '
    'PartitionName=cpu OverSubscribe=EXCLUSIVE TRES=cpu=16,node=1') WHERE job_id = '4';

DELETE FROM fairshare.queue WHERE job_id <> '1';
SELECT pg_temp.pend('6', 'ana', ago => '1 minute', reason => 'None'), pg_temp.pend('7', 'ana');
UPDATE fairshare.queue SET state = 'EXPEDITING' WHERE job_id = '6';
UPDATE fairshare.queue SET nice = 250 WHERE job_id = '7';
SELECT is(array_agg(job_id ORDER BY position), '{6,1,7}', 'an expedited job goes first') FROM fairshare_priority(:'now');
SELECT results_eq($$SELECT job_id, jobs_ahead, deciding_term FROM fairshare_why_pending(as_of => '2026-03-04T12:00Z')
                    WHERE job_id <> '7' ORDER BY 1$$,
    $$VALUES ('1', 1, 'expedited'), ('6', 0, NULL)$$, 'and says so');
SELECT is((pg_temp.why('1', versus => '6')).deciding_term, 'expedited', 'also between two jobs');
SELECT results_eq(format($$SELECT points, versus_points, lead FROM fairshare_versus('7', '1', %L) WHERE term = 'nice'$$, :'now'),
    $$VALUES (250::float8, 0::float8, -250::float8)$$, 'a nice value has Slurm''s sign');
SELECT is(array_agg(fairshare.is_pending(state)), '{t,t,t,t,f,f}', 'SQL has the same idea of pending')
FROM unnest('{NULL,PENDING,EXPEDITING,REQUEUE_HOLD,RUNNING,COMPLETING}'::text[]) state;

CREATE SCHEMA dbd;
CREATE TABLE dbd.tres_table AS SELECT 1 AS id, 'cpu' AS type, '' AS name;
CREATE TABLE dbd.qos_table (id int, name text, usage_factor float8);
CREATE TABLE dbd.copy_job_table (id_job int, id_array_job int, id_array_task int, het_job_id int, het_job_offset int, id_assoc int,
    id_user int, id_qos int, account text, partition text, time_submit int, time_start int, time_end int, time_suspended int,
    timelimit int, tres_alloc text, deleted int);
CREATE TABLE dbd.copy_assoc_table (id_assoc int, acct text, "user" text, partition text DEFAULT '', parent_acct text, shares int DEFAULT 1,
    priority int, grp_tres_mins text, grp_tres_run_mins text, grp_tres text, grp_jobs int, max_jobs int,
    creation_time int DEFAULT 1, mod_time int, deleted int DEFAULT 0, max_wall_pj int, max_tres_pj text);
INSERT INTO dbd.copy_assoc_table (acct, "user", parent_acct, max_wall_pj, max_tres_pj)
VALUES ('root', '', '', NULL, ''), ('bio', '', 'root', 90, '1=16'), ('bio', 'ana', '', NULL, '');
SELECT fairshare_attach_slurmdbd('copy', 'dbd') \gset
SELECT bag_eq($$SELECT limit_name, tres, limit_value FROM fairshare_limits('ana', cluster => 'copy')$$,
    $$VALUES ('MaxWall', NULL, 90::float8), ('MaxTRES', 'cpu', 16)$$, 'slurmdbd''s limits, from the columns that a copy has');

SELECT * FROM finish();
ROLLBACK;
