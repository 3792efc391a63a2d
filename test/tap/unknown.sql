-- What the data does not tell is NULL or an error, never a number.
BEGIN;
SELECT no_plan();
SET LOCAL client_min_messages = error;

SELECT count(*) FROM fairshare_load(E'Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare|LevelFS
root|||0.000000|400|1.000000||
 a||1|1.000000|400|1.000000||1.000000
  a|ana|1|0.500000|100|0.250000|1.000000|2.000000
  a|bo|1|0.500000|300|0.750000|0.500000|0.666667\n', 'alone', as_of => now() - interval '1 hour');
SELECT results_eq($$SELECT at, rank FROM fairshare_history(user_name => 'bo')$$, 'VALUES (now(), 2)', 'an sshare alone has no past');
SELECT throws_ok($$SELECT fairshare_rank(now() - interval '7 days')$$, '55000', NULL, 'and none is ranked');

INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, last_seen, alloc_tres)
VALUES ('stale', '1', 'a', 'ana', now() - interval '68 days', now() - interval '67 days', 'cpu=100');
INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, end_time, alloc_tres)
VALUES ('billed', '1', 'a', 'ana', now() - interval '3 hours', now() - interval '2 hours', 'billing=4');
INSERT INTO fairshare.cluster (name) VALUES ('stale'), ('billed');
SELECT is((SELECT (array_agg(raw_usage ORDER BY at))[1] = max(raw_usage) FROM fairshare_forecast('ana', cluster => 'stale')), true,
    'a job that was last seen long ago does not run on in a forecast');

CREATE TEMP VIEW billed_days AS
SELECT round(sum(billing_hours)), count(cpu_hours) AS cpu, count(gpu_hours) AS gpu FROM fairshare.daily WHERE cluster = 'billed' AND account = 'root' AND billing_hours > 0;
SELECT results_eq('TABLE billed_days', 'VALUES (4::float8, 0::bigint, 0::bigint)', 'a billing rate alone tells no CPU-hours in daily');
SELECT fairshare_refresh();
SELECT results_eq('TABLE billed_days', 'VALUES (4::float8, 0::bigint, 0::bigint)', 'nor once that is stored');

INSERT INTO fairshare.cluster (name) VALUES ('large');
INSERT INTO fairshare.association (cluster, account, user_name) SELECT 'large', 'root', nullif('u' || n, 'u0') FROM generate_series(0, 5000) n;
INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, end_time, alloc_tres)
VALUES ('large', '1', 'root', 'u1', now() - interval '3 years', now() - interval '2 years', 'cpu=1');
SELECT throws_like($$SELECT sum(cpu_hours) FROM fairshare.daily WHERE cluster = 'large'$$, 'fairshare.daily has not been stored%',
    'daily is never cut short for want of a refresh');

UPDATE fairshare.association SET shares = NULL WHERE cluster = 'large' AND user_name = 'u1';
SELECT results_eq($$SELECT what_if FROM fairshare.audit_policy WHERE cluster = 'large' AND finding = 'parent_user_first'$$,
    $$VALUES ('Account=root User=u1 Fairshare=1')$$, 'a lone "parent" user is found');

CREATE ROLE u4999;
SELECT fairshare_grant('u4999', 'own');
SET ROLE u4999;
SELECT throws_ok($$SELECT fairshare_history(step => '5 min', cluster => 'large')$$, '54000', NULL, 'the work of an own role''s history is limited');
SELECT throws_ok($$SELECT fairshare_forecast(step => '1 min', cluster => 'large')$$, '54000', NULL, 'and that of a forecast');
RESET ROLE;

SELECT * FROM finish();
ROLLBACK;
