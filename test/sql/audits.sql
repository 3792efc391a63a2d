-- The examples of docs/audits.md
BEGIN;
SET TimeZone = 'UTC';
SET IntervalStyle = 'postgres';
\set recording no-limits
\i test/recording.sql

SELECT severity, explanation, what_if FROM fairshare.audit_policy \gx

SELECT account, round(billing_hours) AS billing_hours, round(cpu_hours) AS cpu_hours, round(gpu_hours) AS gpu_hours,
    usage_share::numeric(4, 3), entitled_share::numeric(4, 3), median_wait
FROM fairshare_entitlement('2026-01-01', '2027-01-01')
WHERE depth = 1 AND user_name IS NULL;

SELECT account, entitled_share::numeric(4, 3), usage_share::numeric(4, 3), waiting_part::numeric(4, 3), share_while_waiting::numeric(4, 3),
    round(denied_hours) AS denied_hours, round(unused_hours) AS unused_hours
FROM fairshare_entitlement('2026-01-01', '2027-01-01')
WHERE depth = 1 AND user_name IS NULL;
ROLLBACK;
