-- What-ifs, overrides and balances.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';
\set recording campus
\i test/recording.sql

CREATE FUNCTION ranking(what_if text DEFAULT NULL, as_of timestamptz DEFAULT :'as_of') RETURNS SETOF fairshare.rank_row LANGUAGE sql
AS 'SELECT * FROM fairshare_rank(as_of, what_if => what_if)';
CREATE FUNCTION usage_of(name text, what_if text DEFAULT NULL, as_of timestamptz DEFAULT :'as_of') RETURNS numeric LANGUAGE sql
RETURN (SELECT round(sum(raw_usage)::numeric, 3) FROM ranking(what_if, as_of) WHERE coalesce(user_name, account) = name AND (user_name IS NULL OR account = 'depta_lab0'));
CREATE TABLE stored AS SELECT * FROM ranking();

-- Compares the what-if with the result of a change of the stored policy, which is then undone.
CREATE FUNCTION same_as(what_if text, change text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    imagined fairshare.rank_row[] := ARRAY(SELECT r FROM ranking(what_if) r);
    made fairshare.rank_row[];
BEGIN
    BEGIN
        EXECUTE change;
        made := ARRAY(SELECT r FROM ranking() r);
        RAISE SQLSTATE 'UNDO0';
    EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
    END;
    RETURN ok(imagined = made AND made <> ARRAY(SELECT r FROM ranking() r), what_if || ' is as ' || left(change, 40));
END
$$;

CREATE TABLE example (what_if, change) AS VALUES
    ('PriorityDecayHalfLife=2-0', $$UPDATE fairshare.setting SET value = '2880' WHERE name = 'PriorityDecayHalfLife'$$),
    ('prioritycalcperiod = 0 # continuous', $$UPDATE fairshare.setting SET value = '0' WHERE name = 'PriorityCalcPeriod'$$),
    ('PriorityUsageResetPeriod=WEEKLY', $$UPDATE fairshare.setting SET value = 'WEEKLY' WHERE name = 'PriorityUsageResetPeriod'$$),
    ('AccountingStorageEnforce-=limits', $$UPDATE fairshare.setting SET value = 'qos' WHERE name = 'AccountingStorageEnforce'$$),
    ('PriorityFlags+=NO_FAIR_TREE FairShareDampeningFactor=5',
     $$UPDATE fairshare.setting SET value = CASE name WHEN 'PriorityFlags' THEN 'NO_FAIR_TREE' ELSE '5' END WHERE name IN ('PriorityFlags', 'FairShareDampeningFactor')$$),
    ('PriorityDecayHalfLife=1-0 Since=2026-10-24',
     $$UPDATE fairshare.setting SET valid_from = '-infinity', valid_until = '2026-10-24 00:00+02' WHERE name = 'PriorityDecayHalfLife';
       INSERT INTO fairshare.setting (cluster, name, value, valid_from) VALUES ('lab', 'PriorityDecayHalfLife', '1-0', '2026-10-24 00:00+02')$$),
    ('QOS=high UsageFactor=3', $$UPDATE fairshare.qos SET usage_factor = 3 WHERE name = 'high'$$),
    ('PartitionName=gpu TRESBillingWeights="CPU=1,GRES/gpu=40"',
     $$UPDATE fairshare.partition SET billing_weights = 'CPU=1,GRES/gpu=40' WHERE name = 'gpu';
       UPDATE fairshare.job SET alloc_tres = regexp_replace(alloc_tres, 'billing=\d+,', '') WHERE partition = 'gpu'$$),
    ('PriorityFlags=MAX_TRES',
     $$UPDATE fairshare.setting SET value = 'MAX_TRES' WHERE name = 'PriorityFlags';
       UPDATE fairshare.job SET alloc_tres = regexp_replace(alloc_tres, 'billing=\d+,', '')$$),
    (E'Account=depta Fairshare=80;\nAccount=depta_lab0 Parent=deptc; Account=depta_lab0 User=u01 Fairshare=parent',
     $$UPDATE fairshare.association SET shares = 80 WHERE account = 'depta' AND user_name IS NULL;
       UPDATE fairshare.association SET parent_account = 'deptc' WHERE account = 'depta_lab0' AND user_name IS NULL;
       UPDATE fairshare.association SET shares = NULL WHERE account = 'depta_lab0' AND user_name = 'u01'$$),
    ('Account=* Fairshare=parent', $$UPDATE fairshare.association SET shares = NULL WHERE user_name IS NULL$$),
    ('User=visiting_student Fairshare=9', $$UPDATE fairshare.association SET shares = 9 WHERE user_name = 'visiting_student'$$),
    ('User=visiting_student Partition=gpu Remove=yes', $$DELETE FROM fairshare.association WHERE user_name = 'visiting_student' AND partition = 'gpu'$$),
    ('Account=depta_lab0 User=u01 Remove=yes', $$DELETE FROM fairshare.association WHERE account = 'depta_lab0' AND user_name = 'u01'$$),
    ('Account=depta_lab0 Remove=yes',
     $$UPDATE fairshare.association SET valid_from = '2020-01-01'; UPDATE fairshare.association SET valid_until = '2021-01-01' WHERE account = 'depta_lab0'$$),
    ('Account=depta Parent=science; Account=science Add=yes Fairshare=7',
     $$INSERT INTO fairshare.association (cluster, account, parent_account, shares) VALUES ('lab', 'science', 'root', 7);
       UPDATE fairshare.association SET valid_from = '-infinity';
       UPDATE fairshare.association SET parent_account = 'science' WHERE account = 'depta' AND user_name IS NULL$$);
SELECT same_as(what_if, change) FROM example;
SELECT same_as(what_if, format($$INSERT INTO fairshare.override (cluster, change) VALUES ('lab', %L)$$, what_if)) FROM example;
SELECT results_eq('SELECT * FROM ranking()', 'TABLE stored', 'no what-if has changed anything stored');
SET client_min_messages = error;
SELECT results_eq($$SELECT * FROM ranking('Account=depta Fairshare=80; Until=2026-10-25')$$, 'TABLE stored', 'a change of shares ends with its period');

SELECT throws_like(format('SELECT * FROM ranking(%L)', what_if), message, what_if) FROM (VALUES
    ('PriorityDecayHalfLive=1', 'unknown what-if key "PriorityDecayHalfLive"'),
    ('UsageFactor=2', 'what-if key "UsageFactor" does not belong in this record'),
    ('PriorityDecayHalfLife=soon', 'invalid value for PriorityDecayHalfLife: "soon"'),
    ('PriorityDecayHalfLife+=1', 'PriorityDecayHalfLife is not a list%'),
    ('PriorityCalcPeriod=2-0', 'invalid value for PriorityCalcPeriod: "2-0"'),
    ('PriorityFlags+=FAIRTREE', '%"FAIRTREE"'),
    ('FairShareDampeningFactor=0', '%"0"'),
    ('QOS=high UsageFactor=-1', '%"-1"'),
    ('QOS=hihg UsageFactor=1', 'unknown QOS "hihg"%'),
    ('PartitionName=gpus TRESBillingWeights=CPU=1', 'unknown partition "gpus"%'),
    ('PartitionName=gpu TRESBillingWeights="CPU=1', 'missing closing quote%'),
    ('PartitionName=gpu TRESBillingWeights="CPU=1,GPU=40"', 'unknown TRES "GPU"'),
    ('Account=depta GrpTRESMins=cpus=5', 'unknown TRES "cpus"'),
    ('Account=dept Fairshare=1', 'unknown account "dept"%'),
    ('Account=depta User=u1 Fairshare=1', 'unknown user "u1"%'),
    ('Account=depta Parent=dept', 'unknown account "dept"%'),
    ('Account=depta Parent=depta_lab0', 'cycle in the tree%'),
    ('Account=depta Fairshare=-1', '%"-1"'),
    ('Account=root Remove=yes', '%does not apply to the root account'),
    ('Account=depta', '%changes nothing%'),
    ('Account=depta Fairshare=1 Account=deptb Fairshare=2', 'Account is given twice%'),
    ('double it', '"double"%not of the form Key=value'),
    ('PriorityDecayHalfLife=1 Since=01/02/2026', '%"01/02/2026"'),
    ('PriorityDecayHalfLife=1 Since=2026-02-01 Until=2026-01-01', 'Since=2026-02-01 is not before%')) t (what_if, message);
SELECT throws_like($$SELECT fairshare_billing('cpu=1', 'CPUs=2')$$, 'unknown TRES "CPUs"');
SELECT throws_like($$INSERT INTO fairshare.override (cluster, change) VALUES ('lab', 'Half=1')$$, 'unknown what-if key "Half"');
CREATE TEMP TABLE before_new_setting AS SELECT * FROM ranking();
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('lab', 'FromANewerVersion', '1');
SELECT results_eq('SELECT * FROM ranking()', 'TABLE before_new_setting', 'an unknown setting is passed over');
SELECT throws_like($$UPDATE fairshare.cluster SET time_zone = NULL; SELECT * FROM ranking('PriorityUsageResetPeriod=DAILY')$$,
    'PriorityUsageResetPeriod needs the time zone of cluster "lab"');

-- Values that Slurm accepts
SELECT is(fairshare.is_what_if(what_if), true, what_if || ' is accepted')
FROM unnest(ARRAY['PriorityMaxAge=UNLIMITED', 'PriorityWeightAge=0x10', 'PriorityWeightQOS=infinite', 'PriorityFavorSmall=up',
                  'PartitionName=cpu MaxTime=-1 PriorityJobFactor=1K']) what_if;
SELECT results_eq($$SELECT user_name, round(raw_usage / 10000) FROM ranking('PriorityDecayHalfLife=UNLIMITED')$$,
                  $$SELECT user_name, round(raw_usage / 10000) FROM ranking('PriorityDecayHalfLife=49710-06:27:16')$$,
                  'an unlimited half-life is what scontrol shows for it');

-- The limits of a what-if's size
CREATE FUNCTION repeated(pattern text, times integer) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(format(pattern, date '2000-01-01' + n, n), ';') FROM generate_series(1, times) n);
SELECT throws_ok(format('SELECT ranking(%L)', what_if), '54000', message)
FROM (VALUES
    (repeated('PriorityDecayHalfLife=1-0 Since=%s', 1001), 'a what-if can have at most 1000 different times in Since and Until'),
    (repeated('QOS=* UsageFactor=2 Since=%s', 999) || ';' || repeated('QOS=q%2$s Priority=1', 50), 'the what-if sets more than 5000000 values'),
    (repeat('PriorityMaxAge=1-0 ', 1001), 'a record of a what-if can have at most 1000 keys'),
    ('SchedulerParameters=' || repeat('x', 65537), 'the value of SchedulerParameters can have at most 65536 bytes'),
    (repeat('PartitionName=* Nodes+=' || repeat('n', 1000) || ';', 1000), 'the what-if takes more than 100 MB to apply')) t (what_if, message);
SELECT throws_like(format('SELECT ranking(%L)', repeated('PriorityDecayHalfLife=1-0 Since=%s', 1000) || ';' || repeated('QOS=q%2$s UsageFactor=2', 5000)),
                   'unknown QOS "q1" in the what-if');

INSERT INTO fairshare.override (cluster, change) VALUES ('lab', 'Account=long_gone Fairshare=3');
SELECT results_eq('SELECT * FROM ranking()', 'TABLE stored', 'an override outlives the names in it');

-- Balances between two ticks, with u01 running nothing from then on.
\set at '''2026-10-29 07:13:00Z'''
\set half '''PriorityDecayHalfLife=1-0'''
SELECT usage_of('u01') AS jobs, usage_of('u01', :half) AS repriced, usage_of('depta') AS depta, usage_of('depta_lab0') AS lab \gset
INSERT INTO fairshare.balance (cluster, at, account, user_name, raw_usage) VALUES ('lab', :at, 'depta_lab0', 'u01', :jobs / 4);
SELECT is(usage_of('u01', NULL, timestamptz :at - interval '1s'), :jobs, 'a balance does not apply before its time');
SELECT is(round(usage_of('u01', NULL, :at), 1), round(:jobs / 4, 1), 'but at once');
SELECT is(round(usage_of('u01', NULL, timestamptz :at + interval '7 days') / (:jobs / 4), 6), 0.500073, 'and then decays');
SELECT is(round(usage_of('u01', :half, :at), 1), round(:repriced / 4, 1), 'a what-if reprices a balance that the jobs explain');
UPDATE fairshare.balance SET raw_usage = :jobs + 1000;
SELECT is(round(usage_of('u01', :half, :at), 1), round(:repriced + 1000, 1), 'and keeps what they do not');
UPDATE fairshare.balance SET user_name = NULL, raw_usage = :lab + 500;
SELECT is(round(usage_of('depta', NULL, :at), 1), round(:depta + 500, 1), 'an account''s balance includes its users');
SELECT is(usage_of('u01', NULL, :at), :jobs, 'and leaves them theirs');
UPDATE fairshare.balance SET raw_usage = 0;
SELECT is((usage_of('u01', :half, :at), usage_of('depta_lab0', NULL, :at)), (0.000, 0.000), 'a reset clears all below, under any policy');
UPDATE fairshare.balance SET account = 'root';
SELECT is(usage_of('root', NULL, :at), 0.000, 'and on root, everything');

SELECT * FROM finish();
ROLLBACK;
