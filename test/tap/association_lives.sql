-- Usage belongs to one life of an association, and resized and overdue jobs are charged as in Slurm. Nothing decays
-- here, so usage is in CPU-hours. The recording rough-life has the same from a real Slurm.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';

CREATE FUNCTION day(n float8) RETURNS timestamptz LANGUAGE sql RETURN timestamptz '2026-01-01' + n * interval '1 day';
INSERT INTO fairshare.cluster (name, time_zone) VALUES ('c', 'UTC');
INSERT INTO fairshare.setting (cluster, name, value)
VALUES ('c', 'PriorityDecayHalfLife', '0'), ('c', 'PriorityCalcPeriod', '5'), ('c', 'AccountingStorageEnforce', 'limits');

-- An association is 'account/user/partition first_day last_day', where an account has its parent in place of a partition.
-- A job is 'account/user/partition day hours'. Returns the usage on day 20 of all that has any, root left out.
CREATE FUNCTION usage_of(associations text[], jobs text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM fairshare.association;
    DELETE FROM fairshare.job;
    INSERT INTO fairshare.association (cluster, account, user_name, partition, parent_account, valid_from, valid_until)
    SELECT 'c', w[1], nullif(w[2], ''), CASE WHEN w[2] <> '' THEN nullif(w[3], '') END, CASE WHEN w[2] = '' THEN w[3] END,
           day(w[4]::int), coalesce(day(w[5]::int), 'infinity')
    FROM unnest(associations || 'top//root 2'::text) a, regexp_split_to_array(a, '[/ ]') w;
    INSERT INTO fairshare.job (cluster, account, user_name, partition, start_time, end_time, alloc_tres)
    SELECT 'c', w[1], w[2], w[3], day(w[4]::int), day(w[4]::int) + w[5]::int * interval '1h', 'cpu=1'
    FROM unnest(jobs) j, regexp_split_to_array(j, '[/ ]') w;
    RETURN (SELECT string_agg(substr(association_key, 3) || '=' || raw_usage / 3600, ' ') FROM fairshare_rank(day(20))
            WHERE depth > 0 AND raw_usage > 0);
END
$$;

SELECT is(usage_of(associations::text[], jobs::text[]), expected, what) FROM (VALUES
    ('a user who is added again starts at zero, from when they were seen missing',
     '{top/ana/ 2 5, top/ana/ 9}', '{top/ana/p 3 10, top/ana/p 7 1}', 'top=11 top/ana=1'),
    ('also if the first snapshot was the one to miss them',
     '{top/ana/ 9}', '{top/ana/p 1 10, top/ana/p 7 1}', 'top=11 top/ana=1'),
    ('a change of shares is no new life',
     '{top/ana/ 2 5, top/ana/ 5}', '{top/ana/p 1 10, top/ana/p 7 1}', 'top=11 top/ana=11'),
    ('a new association for a partition leaves the old usage with the general one',
     '{top/ana/ 2, top/ana/p 9}', '{top/ana/p 1 10, top/ana/p 7 10, top/ana/p 10 1}', 'top=21 top/ana=20 top/ana/p=1'),
    ('without a general one, its jobs can only have been its own',
     '{top/ana/p 9}', '{top/ana/p 7 1}', 'top=1 top/ana/p=1'),
    ('nor does it get what a general one had that was deleted before',
     '{top/ana/ 2 5, top/ana/p 9}', '{top/ana/p 3 10, top/ana/p 7 1}', 'top=11 top/ana/p=1'),
    ('a deleted one leaves its usage to the account, and later jobs to the general one',
     '{top/ana/ 2, top/ana/p 2 5}', '{top/ana/p 3 10, top/ana/p 7 1}', 'top=11 top/ana=1'),
    ('which takes them along when it is deleted in turn',
     '{top/ana/ 2 9, top/ana/ 12, top/ana/p 2 5}', '{top/ana/p 7 1}', 'top=1'),
    ('an account that is added again starts at zero, without its old users and accounts',
     '{lab//top 2 5, lab//top 9, lab/ana/ 2 5, sub//lab 2 5, sub/bo/ 2 5, lab/cy/ 9}',
     '{lab/ana/p 3 10, sub/bo/p 3 10, lab/stray/p 3 2, lab/cy/p 10 1}', 'top=23 lab=1 lab/cy=1'),
    ('a user who is added again keeps nothing through a partition',
     '{top/ana/ 2 5, top/ana/ 9, top/ana/p 12}', '{top/ana/p 3 10, top/ana/p 10 1}', 'top=11 top/ana=1')
) t (what, associations, jobs, expected);

SELECT results_eq($$SELECT association_key, kind, remains / 3600 FROM fairshare_job_usage(account => 'top', as_of => day(20)) ORDER BY start_time$$,
                  $$VALUES ('c/top', 'run', 10::float8), ('c/top/ana', 'run', 1)$$, 'a job is listed where its usage is');

-- Here no snapshot saw the user missing.
SELECT usage_of('{top/ana/ 2, top/bo/ 2}', '{top/ana/p 3 10, top/bo/p 3 1}') \gset
INSERT INTO fairshare.association (cluster, account, valid_from) VALUES ('c', 'root', day(2));
SELECT FROM fairshare_load(convert_to(E'Account|User|RawShares|RawUsage\nroot|||39600\n top||1|39600\n  top|ana|1|0\n  top|bo|1|3600\n', 'UTF8'),
                           'c', 'UTC', day(20)) \gset
SELECT is(cause, 'added again', 'no reset is advised while the account agrees') FROM fairshare.audit_reconcile WHERE user_name = 'ana';

-- Slurm 22.05 prints the first Start again. Shrunk 100 seconds into a period, the job is charged those at both sizes.
DELETE FROM fairshare.job;
SELECT FROM fairshare_load(convert_to(E'JobID|Account|User|State|Submit|Start|End|AllocTRES\n'
    '1|top|ana|RESIZING|1767600000|1767600000|1767603100|cpu=10\n1|top|ana|COMPLETED|1767603100|1767600000|1767606000|cpu=4\n', 'UTF8'),
    'c', 'UTC', day(20)) \gset
SELECT is(raw_usage, 3100 * 10 + 3000 * 4::float8, 'a resized job') FROM fairshare_rank(day(20)) WHERE user_name = 'ana';
SELECT is(sum(remains), 43000::float8, 'and its runs') FROM fairshare_job_usage('ana', as_of => day(20)) WHERE kind = 'run';

-- A job with a limit of one hour has been seen running for ten.
DELETE FROM fairshare.job;
INSERT INTO fairshare.job (cluster, account, user_name, partition, start_time, last_seen, time_limit, alloc_tres)
VALUES ('c', 'top', 'ana', 'p', day(19), day(19) + interval '10 hours', '1 hour', 'cpu=1');
CREATE VIEW user_job AS TABLE fairshare.job;
CREATE FUNCTION hours_under(of_cluster text, of_partition text, jobs regclass) RETURNS float8 LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM fairshare.setting WHERE name = 'OverTimeLimit';
    DELETE FROM fairshare.partition;
    INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c', 'OverTimeLimit', of_cluster);
    INSERT INTO fairshare.partition (cluster, name, over_time_limit) VALUES ('c', 'p', of_partition);
    RETURN (SELECT raw_usage / 3600 FROM fairshare_rank(day(20), jobs => jobs) WHERE user_name = 'ana');
END
$$;
SELECT is(hours_under(of_cluster, of_partition, jobs), hours::float8, format('OverTimeLimit %s, and %L for the partition', of_cluster, of_partition))
FROM (VALUES ('0', NULL, 1), ('120', NULL, 3), ('UNLIMITED', '0', 1), ('0', '600', 10), ('UNLIMITED', NULL, 10)) t (of_cluster, of_partition, hours),
     unnest('{user_job,NULL}'::regclass[]) jobs;
SELECT is_empty('TABLE fairshare.audit_runaway', 'a job that may run over is no runaway');

SELECT * FROM finish();
ROLLBACK;
