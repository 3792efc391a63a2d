-- Random what-ifs, made of real keys and odd values, are answered or refused, and never raise an internal error.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\set recording campus
\i test/recording.sql
DO $$ BEGIN PERFORM setseed(0.5); END $$;

CREATE FUNCTION one_of(words text) RETURNS text LANGUAGE sql
RETURN (string_to_array(words, '|'))[1 + floor(random() * cardinality(string_to_array(words, '|')))];

CREATE FUNCTION random_record() RETURNS text LANGUAGE sql RETURN
    CASE floor(random() * 5)
        WHEN 0 THEN one_of('PriorityDecayHalfLife|PriorityCalcPeriod|PriorityFlags|PriorityMaxAge|PriorityWeightAge|PriorityWeightTRES|'
                           'AccountingStorageEnforce|SchedulerParameters|SchedulerType|PriorityUsageResetPeriod|OverTimeLimit|BOOT_TIME')
        WHEN 1 THEN 'PartitionName=' || one_of('*|cpu|gpu') || ' '
                    || one_of('TRESBillingWeights|MaxTime|PriorityTier|QOS|Nodes|DefaultTime|LLN|MaxNodes|OverTimeLimit|State')
        WHEN 2 THEN 'QOS=' || one_of('*|normal') || ' ' || one_of('UsageFactor|Priority|Flags|GrpTRES|MaxWall|MaxJobsPU|LimitFactor')
        WHEN 3 THEN one_of('Account=*|Account=depta|Account=root|User=u01|User=*|Account=new|Account=deptc User=new Partition=gpu') || ' '
                    || one_of('Fairshare|Parent|Add|Remove|Priority|GrpTRESMins|MaxJobs|MaxWall')
        ELSE 'NodeName=' || one_of('n1|n[1-3]|ALL|n[') || ' ' || one_of('CPUs|RealMemory|Gres|Features|State|Weight')
    END || one_of('=|=|=|=|=|+=|-=')
    || one_of('|0|1|1|2|7|-1|100k|010|4294967295|1e99|0.5|1-0|1:2:3.5|UNLIMITED|NONE|yes|parent|deptc|depta_lab0|cpu=4|cpu=-1,mem=2G|,|"a b"|'
              'MAX_TRES|NO_NORMAL_ALL|NoDecay|NOW|DOWN|gpu:2|(null)|''')
    || one_of('||||| Since=2026-10-20| Until=2026-10-25| Since=2999-01-01');

CREATE FUNCTION outcome(what_if text, as_of timestamptz) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM fairshare_rank(as_of, what_if => what_if);
    PERFORM FROM fairshare_commands(what_if);
    RETURN 'answered';
EXCEPTION WHEN OTHERS THEN
    RETURN CASE WHEN SQLSTATE LIKE 'XX%' THEN SQLERRM ELSE 'refused' END;
END
$$;

CREATE TABLE tried AS
SELECT what_if, outcome(what_if, :'as_of')
FROM (SELECT random_record() || CASE WHEN n % 3 = 0 THEN ';' || random_record() ELSE '' END FROM generate_series(1, 3000) n OFFSET 0) made (what_if);
SELECT is_empty($$SELECT * FROM tried WHERE outcome NOT IN ('answered', 'refused')$$, 'none raises an internal error');
SELECT cmp_ok(count(*), '>', 300::bigint, 'and many are answered') FROM tried WHERE outcome = 'answered';

SELECT * FROM finish();
ROLLBACK;
