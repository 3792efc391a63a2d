-- Reservations, node outages and coordinators, as sacctmgr lists them.
BEGIN;
SELECT no_plan();
\i test/load_text.sql

CREATE FUNCTION pg_temp.clock(at timestamptz) RETURNS text LANGUAGE sql AS $$ SELECT to_char(at AT TIME ZONE 'UTC', 'DD"T"HH24') $$;
CREATE FUNCTION pg_temp.outages(cluster text) RETURNS text[] LANGUAGE sql AS $$
    SELECT array_agg(concat_ws(' ', node, pg_temp.clock(start_time), pg_temp.clock(end_time), state, reason) ORDER BY node, start_time)
    FROM fairshare.node_outage o WHERE o.cluster = $1
$$;
CREATE FUNCTION pg_temp.reservations(cluster text) RETURNS text[] LANGUAGE sql AS $$
    SELECT array_agg(concat_ws(' ', name, pg_temp.clock(start_time), pg_temp.clock(end_time), nodes, tres, flags) ORDER BY name, start_time)
    FROM fairshare.reservation r WHERE r.cluster = $1
$$;
CREATE FUNCTION pg_temp.coordinators() RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(account || ':' || user_name, ' ' ORDER BY account, user_name) FROM fairshare.coordinator
$$;

CREATE TEMP TABLE file AS SELECT
$$   Cluster NodeName                  TimeStart             TimeEnd  State                         Reason       User
---------- --------------- ------------------- ------------------- ------ ------------------------------ ----------
         a                 2026-01-01T08:00:00             Unknown               Cluster Registered TRES
         a c2              2026-01-01T09:00:00             Unknown  DRAIN                       bad disk    root(0)
         a cl1             2026-01-01T08:00:00             Unknown  IDLE~                   Powered down    root(0)
         b c2              2026-01-01T07:00:00 2026-01-01T08:00:00  DOWN* Not responding, and then some+   slurm(9)
$$ AS events,
E'Cluster|NodeName|TimeStart|TimeEnd|State|Reason\na|c2|2026-01-01T09:00:00|2026-01-02T10:00:00|DRAIN|ana''s job | a disk\n' AS later_events,
$$Cluster|Name|TimeStart|TimeEnd|NodeName|TRES|Flags
a|ana_1|2026-01-01T08:00:00|2026-01-09T00:00:00|c[1-2]|cpu=64|SPEC_NODES
a|maint|2026-01-20T06:00:00|2026-01-20T12:00:00|c[1-9]|cpu=288|MAINT,ALL_NODES
a|typo|2026-01-21T06:00:00|2026-01-21T12:00:00|c1|cpu=32|
$$ AS reservations,
$$Cluster|Name|TimeStart|TimeEnd|NodeName|TRES|Flags
a|ana_1|2026-01-01T08:00:00|2026-01-02T09:00:00|c[1-2]|cpu=64|SPEC_NODES
a|ana_1|2026-01-02T09:00:00|2026-01-09T00:00:00|c1|cpu=32|SPEC_NODES
a|maint|2026-01-20T06:00:00|2026-01-20T12:00:00|c[1-9]|cpu=288|MAINT,ALL_NODES
$$ AS later_reservations;

SELECT is((format, added, problems), ('sacctmgr show event'::text, 2::bigint, '{}'::text[]), 'events load') FROM file, pg_temp.load(NULL, events, 1);
SELECT is(pg_temp.outages('a') || pg_temp.outages('b'), ARRAY['c2 01T09 DRAIN bad disk', 'c2 01T07 01T08 DOWN* Not responding, and then some+'],
    '... for each cluster, without the nodes that are only powered down');
SELECT is((added, changed), (0::bigint, 1::bigint), 'a later export ends an outage') FROM file, pg_temp.load(NULL, later_events, 3);
SELECT is(added + changed, 0::bigint, '... and the earlier one does not open it again') FROM file, pg_temp.load(NULL, events, 4);
SELECT is(pg_temp.outages('a'), ARRAY['c2 01T09 02T10 DRAIN ana''s job | a disk'], '... so that it has the later end and reason');

SELECT pg_temp.refuses(E'NodeName|TimeStart|TimeEnd\nc1|1767225600|1767225700\n', '%no header%known export%', 'events without their State');

SELECT is((format, added), ('sacctmgr show reservation'::text, 3::bigint), 'reservations load') FROM file, pg_temp.load(NULL, reservations, 1);
SELECT is((added, changed), (1::bigint, 2::bigint), 'a later export revises them') FROM file, pg_temp.load(NULL, later_reservations, 3);
SELECT is(pg_temp.reservations('a'), ARRAY['ana_1 01T08 02T09 c[1-2] cpu=64 SPEC_NODES', 'ana_1 02T09 09T00 c1 cpu=32 SPEC_NODES',
    'maint 20T06 20T12 c[1-9] cpu=288 MAINT,ALL_NODES'], '... and one that was deleted before it began is gone');
SELECT is(added + changed, 0::bigint, 'the same again changes nothing') FROM file, pg_temp.load(NULL, later_reservations, 4);
SELECT alike(problems[1], '%does not name the reserved nodes%format=%', 'the default columns get a warning')
FROM pg_temp.load('a', E'Name|TRES|TimeStart|TimeEnd|UnusedWall\nmaint|cpu=288|2026-01-20T06:00:00|2026-01-20T12:00:00|0.0\n', 25);
SELECT is(added + changed, 0::bigint, 'an export may have no rows') FROM pg_temp.load('a', E'Name|TimeStart|TimeEnd|NodeName\n', 26);
SELECT is(cardinality(pg_temp.reservations('a')) || (pg_temp.reservations('a'))[3], '3maint 20T06 20T12 c[1-9] cpu=288 MAINT,ALL_NODES',
    '... and neither takes anything from reservations that have begun');

SELECT is(problems, ARRAY['line 2: TimeEnd is before TimeStart', 'line 3: TimeStart "soon" is not a time', 'line 4: invalid host list "c[1-"'],
    'broken rows are rejected one by one')
FROM pg_temp.load('b', E'Name|TimeStart|TimeEnd|NodeName\nx|1767225700|1767225600|c1\ny|soon||c1\nz|1767225600||c[1-\nok|1767225600||c1\n');
SELECT is(pg_temp.reservations('b'), ARRAY['ok 01T00 c1'], '... and the rest loads');

SELECT pg_temp.load('a', E'Account|Descr|Org|Coord Accounts\narts|the arts|x|ana,bo\nroot|root|root|\n', 1);
SELECT is(pg_temp.coordinators(), 'arts:ana arts:bo', 'coordinators load from the list of accounts');
SELECT pg_temp.load('a', E'User|Def Acct|Admin|Coord Accounts\nana|arts|None|arts,bio\nbo|arts|None|\n', 3);
SELECT is(pg_temp.coordinators(), 'arts:ana bio:ana', '... or of users, and replace those before');
SELECT pg_temp.load('a', E'Account|Coord Accounts\narts|bo\n', 2);
SELECT is(pg_temp.coordinators(), 'arts:ana bio:ana', 'an older list does not');
SELECT pg_temp.refuses(E'   Account Coord Accounts\n---------- --------------\n      arts ana,bo,cyrill+\n', '%cut short%', 'a name that is cut short');

SELECT pg_temp.load('a', E'JobID|User|Account|Start|End|NCPUS|Reservation\n1|ana|arts|2026-01-05T00:00:00|2026-01-06T00:00:00|1|ana_1\n', 9);
SELECT fairshare_rename_user('ana', 'anon');
SELECT is(concat_ws(', ', pg_temp.coordinators(), (pg_temp.outages('a'))[1], (SELECT min(name) FROM fairshare.reservation WHERE cluster = 'a'),
                    (SELECT reservation FROM fairshare.job)),
    'arts:anon bio:anon, c2 01T09 02T10 DRAIN anon''s job | a disk, anon_1, anon_1', 'renaming a user reaches all of these');

SELECT pg_temp.load('a', E'NodeName=c1 CPUs=1\n', 1), pg_temp.load('a', E'NodeName=c1 CPUs=2\n', 2);
SELECT fairshare_purge('2026-01-04Z', 'a');
SELECT is((pg_temp.outages('a'), cardinality(pg_temp.reservations('a')), (SELECT array_agg(cpus) FROM fairshare.node), cardinality(pg_temp.outages('b'))),
    (NULL::text[], 2, '{2}'::bigint[], 1), 'a purge removes what had ended by then, in its own cluster');

SELECT pg_temp.load('a', E'Account|Coord Accounts\narts|\n', 9);
SELECT is(pg_temp.coordinators(), NULL, 'the last coordinator can go');

SELECT results_eq($$SELECT cluster, topic FROM fairshare.health WHERE topic IN ('nodes', 'preemption', 'topology')$$, $$VALUES ('b', 'nodes')$$,
    'health names the cluster that has no nodes');
SELECT pg_temp.load('a', E'PreemptType=preempt/qos\nTopologyPlugin=topology/tree\n', 9);
SELECT results_eq($$SELECT message FROM fairshare.health WHERE topic IN ('preemption', 'topology') ORDER BY 1$$,
    ARRAY['PreemptType is preempt/qos, but a replay does not model preemption.', 'TopologyPlugin is topology/tree, but a replay does not model topology.'],
    '... and what a replay does not model');

SELECT * FROM finish();
ROLLBACK;
