-- The best score for the aim "wait" that a random search finds in :replays replays, as a part of the stored policy's.
-- It draws from the values that fairshare_tune() has by default, and keeps the same floor on utilisation.
-- The period ends at :until, and :seed picks the draws.
SELECT setseed(:seed) \g /dev/null

WITH draw AS (
    SELECT NULL AS what_if
    UNION ALL
    SELECT format('PriorityDecayHalfLife=%s-0 PriorityWeightFairshare=%s PriorityWeightAge=%s PriorityWeightJobSize=%s',
        days[1 + floor(random() * cardinality(days))], weights[1 + floor(random() * cardinality(weights))],
        weights[1 + floor(random() * cardinality(weights))], weights[1 + floor(random() * cardinality(weights))])
    FROM generate_series(2, :replays),
        CAST('{1, 2, 3, 5, 7, 10, 14, 21, 28}' AS integer[]) days,
        CAST(:'weights' AS integer[]) weights
), trial AS (
    SELECT what_if, s.*
    FROM draw, LATERAL (
        SELECT avg(1 + extract(epoch FROM r.start_time - r.eligible_time) / greatest(extract(epoch FROM r.end_time - r.start_time), 600)) AS score,
            sum(fairshare_tres(j.alloc_tres, 'cpu') * greatest(extract(epoch FROM least(r.end_time, :'until') - r.start_time), 0)) AS cpu_seconds
        FROM fairshare_replay(what_if, until => :'until') r JOIN fairshare.job j ON (j.job_id, j.start_time) = (r.job_id, r.recorded_start)) s
)
SELECT min(t.score / stored.score)
FROM trial t JOIN trial stored ON stored.what_if IS NULL AND t.cpu_seconds >= 0.99 * stored.cpu_seconds;
