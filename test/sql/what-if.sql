-- The examples of docs/what-if.md
BEGIN;
SET timezone = 'UTC';
SET datestyle = 'ISO';
\set ON_ERROR_ROLLBACK on
\set recording campus
\i test/recording.sql

SELECT count(*) FROM fairshare_rank(what_if => 'PriorityDecayHalfLive=14-0');

SELECT count(*) FROM fairshare_rank(what_if => 'FairShareDampeningFactor=5');

SELECT kind, command, undo FROM fairshare_commands('PriorityWeightAge=2k; QOS=normal MaxWall=1-0');
SELECT count(*) FROM fairshare_rank('2026-10-29Z', what_if => 'PriorityDecayHalfLife=14');
CREATE TEMP TABLE tried AS
SELECT * FROM fairshare_rank('2026-10-29Z', what_if => 'PriorityDecayHalfLife=1-0 Until=2026-10-25');
INSERT INTO fairshare.override (cluster, change) VALUES ('lab', 'PriorityDecayHalfLife=1-0 Until=2026-10-25');
SELECT count(*) AS differences FROM (SELECT * FROM fairshare_rank('2026-10-29Z') EXCEPT TABLE tried) d;

ROLLBACK;
