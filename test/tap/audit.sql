-- Each audit stays empty on a sound site, and finds what is planted.
BEGIN;
SELECT no_plan();
\i test/sound_site.sql

SELECT is_empty('TABLE fairshare.audit_' || name, name || ' is empty on a sound site')
FROM unnest('{idle_members,multi_account,runaway,unmatched,waste,changes,policy}'::text[]) name;

-- Idle members
INSERT INTO fairshare.association (cluster, account, user_name, shares, valid_from)
VALUES ('c', 'bio', 'gone', 2, now() - interval '100 days'), ('c', 'bio', 'never', 1, now() - interval '100 days'),
    ('c', 'bio', 'shareless', 0, now() - interval '100 days'), ('c', 'root', 'root', 1, now() - interval '100 days'),
    ('c', 'chem', 'new', 1, pg_temp.ago(3));
SELECT pg_temp.run('bio', 'gone', pg_temp.ago(36), '1 hour') \g /dev/null
SELECT results_eq(
    'SELECT user_name, idle_days, last_run, sibling_gain, sibling_gain_without_all FROM fairshare.audit_idle_members ORDER BY 1',
    $$VALUES ('gone', 35, pg_temp.ago(36) + '1 hour', 2 / 3::float8, 1.5::float8), ('never', 39, NULL, 0.25, 1.5)$$,
    'idle are those who stopped or never ran; not a newcomer, root, or one without shares');

-- Several accounts
INSERT INTO fairshare.association (cluster, account, user_name, partition, valid_from)
VALUES ('c', 'chem', 'ana', NULL, now() - interval '100 days'), ('c', 'chem', 'cy', 'other', now() - interval '100 days');
SELECT pg_temp.run('chem', 'ana', pg_temp.ago(2), '1 hour') \g /dev/null
SELECT results_eq(
    'SELECT user_name, accounts, round(combined_share::numeric, 6), best_rank, worst_rank, best_account FROM fairshare.audit_multi_account',
    $$SELECT 'ana', 'bio, chem', round(3 / 5.0 / 5 + 1 / 5.0 / 5, 6), min(rank), max(rank), 'bio'
      FROM fairshare_rank() WHERE user_name = 'ana'$$,
    'a user in two accounts is found; one with two partitions is not');

-- Unmatched usage
SELECT pg_temp.run('bio', 'stranger', pg_temp.ago(1), '2 hours', 'cpu=3'), pg_temp.run('ghost', 'ana', pg_temp.ago(1), '1 hour') \g /dev/null
SELECT results_eq('SELECT account, user_name, charged_to, billing_hours, was_member FROM fairshare.audit_unmatched ORDER BY 1',
    $$VALUES ('bio', 'stranger', 'bio', 6::float8, false), ('ghost', 'ana', 'root', 1, false)$$,
    'an unknown user is charged to the account, an unknown account to root');
SELECT is(round((SELECT raw_usage FROM fairshare.audit_unmatched WHERE account = 'bio')),
    (SELECT round(sum(CASE WHEN user_name IS NULL THEN raw_usage ELSE -raw_usage END)) FROM fairshare_rank() WHERE account = 'bio'),
    'it is what the account has beyond its users');

-- Runaways
SELECT pg_temp.run('bio', 'ana', now() - interval '10 days', NULL, 'cpu=4') AS overdue,
    pg_temp.run('bio', 'ana', now() - interval '1 day 5 s', NULL) AS late,
    pg_temp.run('bio', 'bo', now() - interval '91 days', NULL) AS unlimited,
    pg_temp.run('bio', 'bo', now() - interval '2 hours', NULL) AS lost \gset
UPDATE fairshare.job SET time_limit = '1 day' WHERE job_id IN (:'overdue', :'late');
SELECT results_eq('SELECT job_id, user_name, charged / 86400, round(usage_at_stake / 86400) FROM fairshare.audit_runaway ORDER BY 2',
    format($$VALUES (%L, 'ana', 4::float8, 36::float8), (%L, 'bo', 90, 1)$$, :'overdue', :'unlimited'),
    'runaways are found, with what is at stake; a job five seconds over its limit is ordinary');

-- Waste
SELECT pg_temp.run('bio', 'ana', pg_temp.ago(2), '1 hour', 'cpu=4,mem=8G,node=1') AS measured,
    pg_temp.run('bio', 'bo', pg_temp.ago(2), '1 hour', 'cpu=4,mem=8G,node=1') AS cpu_only,
    pg_temp.run('chem', 'cy', pg_temp.ago(2), '1 hour', 'cpu=4,mem=8G,node=1') AS without_steps,
    pg_temp.run('chem', 'di', pg_temp.ago(35), '1 hour', 'cpu=4,mem=8G,node=1') AS old \gset
UPDATE fairshare.job SET total_cpu = '1 hour', max_rss = 2 ^ 30 WHERE job_id IN (:'measured', :'old');
UPDATE fairshare.job SET total_cpu = '5 hours' WHERE job_id = :'cpu_only';
UPDATE fairshare.job SET total_cpu = '0', max_rss = 0 WHERE job_id = :'without_steps';
SELECT results_eq(
    'SELECT user_name, cpu_hours_wasted, cpu_waste, memory_gib_hours_wasted, memory_waste, memory_gib_hours_wasted_at_least FROM fairshare.audit_waste ORDER BY 1',
    $$VALUES ('ana', 3::float8, 0.75::float8, NULL::float8, NULL::float8, 4::float8), ('bo', 0, 0, NULL, NULL, NULL)$$,
    'waste counts recent runs that were measured; zero is unknown, and four CPUs may be four tasks');
UPDATE fairshare.job SET alloc_tres = 'cpu=2,mem=8G,node=2' WHERE job_id = :'measured';
SELECT results_eq($$SELECT memory_gib_hours_wasted, memory_waste FROM fairshare.audit_waste WHERE user_name = 'ana'$$,
    'VALUES (6::float8, 0.75::float8)', 'with one CPU on each node, the wasted memory is known');

SELECT count(*) FROM fairshare_load(convert_to(replace(E'JobID|Account|User|Start|End|AllocTRES|NTasks|MaxRSS
801|bio|threads|@|cpu=8,mem=16G,node=1||\n801.batch|bio||@|cpu=8,mem=16G,node=1|1|1G
802|bio|mpi|@|cpu=8,mem=16G,node=1||\n802.batch|bio||@|cpu=8,mem=16G,node=1|1|1M\n802.0|bio||@|cpu=8,mem=16G,node=1|4|3G\n',
    '@', format('%s|%s', extract(epoch FROM pg_temp.ago(2))::bigint, extract(epoch FROM pg_temp.ago(2))::bigint + 3600)), 'UTF8')) \g /dev/null
SELECT results_eq($$SELECT memory_gib_hours_wasted, memory_gib_hours_wasted_at_least FROM fairshare.audit_waste WHERE user_name IN ('mpi', 'threads') ORDER BY user_name$$,
    'VALUES (NULL::float8, 4::float8), (15, 15)', 'NTasks tells one task with threads from several tasks');
DELETE FROM fairshare.job WHERE job_id IN ('801', '802');

-- The same jobs in an attached table
CREATE FUNCTION pg_temp.findings() RETURNS SETOF jsonb LANGUAGE sql AS $$
    SELECT to_jsonb(a) FROM fairshare.audit_idle_members a UNION ALL SELECT to_jsonb(a) FROM fairshare.audit_waste a
    UNION ALL SELECT to_jsonb(a) FROM fairshare.audit_runaway a
    UNION ALL SELECT to_jsonb(a) - 'raw_usage' FROM fairshare.audit_unmatched a
    UNION ALL SELECT to_jsonb(a) - 'combined_usage' FROM fairshare.audit_multi_account a
$$;
CREATE TEMP TABLE loaded AS SELECT pg_temp.findings();
CALL pg_temp.attach();
SELECT bag_eq('SELECT pg_temp.findings()', 'TABLE loaded', 'attached jobs give the same findings');
SELECT fairshare_attach('c', NULL) \g /dev/null

SELECT pg_temp.run('bio', 'bo', now() - interval '2 hours', NULL) AS lost \gset
UPDATE fairshare.job SET lost = true, last_seen = start_time + '1 hour' WHERE job_id = :'lost';
SELECT results_eq('SELECT reason, charged FROM fairshare.audit_runaway',
    $$VALUES ('the controller no longer knows it', 3600::float8)$$, 'a lost run is a runaway');

-- Changes
UPDATE fairshare.association SET valid_until = pg_temp.ago(2) WHERE user_name = 'gone' OR account = 'chem' AND user_name IS NULL;
INSERT INTO fairshare.association (cluster, account, parent_account, shares, valid_from) VALUES ('c', 'chem', 'root', NULL, pg_temp.ago(2));
UPDATE fairshare.setting SET valid_until = pg_temp.ago(5) WHERE name = 'PriorityDecayHalfLife';
INSERT INTO fairshare.setting (cluster, name, value, valid_from)
VALUES ('c', 'PriorityDecayHalfLife', '14-0', pg_temp.ago(5)), ('c', 'BOOT_TIME', '1700000000', pg_temp.ago(5));
UPDATE fairshare.partition SET valid_until = pg_temp.ago(4);
INSERT INTO fairshare.partition (cluster, name, billing_weights, total_tres, valid_from)
VALUES ('c', 'main', 'CPU=2', 'cpu=64,gres/gpu=4', pg_temp.ago(4));
SELECT results_eq('SELECT changed_at, kind, name, change, attribute, old_value, new_value FROM fairshare.audit_changes ORDER BY 1, 2',
    $$VALUES (pg_temp.ago(5), 'setting', 'PriorityDecayHalfLife', 'changed', 'PriorityDecayHalfLife', '7-0', '14-0'),
        (pg_temp.ago(4), 'partition', 'main', 'changed', 'TRESBillingWeights', 'CPU=1,GRES/gpu=10', 'CPU=2'),
        (pg_temp.ago(3), 'user', 'new', 'added', 'Fairshare', NULL, '1'),
        (pg_temp.ago(2), 'account', 'chem', 'changed', 'Fairshare', '1', 'parent'),
        (pg_temp.ago(2), 'user', 'gone', 'removed', 'Fairshare', '2', NULL)$$,
    'changes tell when, what, from and to');

\set recording policy-change
\i test/recording.sql
SELECT set_eq($$SELECT attribute FROM fairshare.audit_changes WHERE cluster = 'lab'$$, '{PriorityDecayHalfLife,UsageFactor}'::text[],
    'a recorded change of policy is found, and nothing else');

SELECT * FROM finish();
ROLLBACK;
