CREATE TYPE fairshare.change_cause AS (
    cause text,
    places integer,
    explanation text,
    since timestamptz,
    rank_before integer,
    rank_after integer
);

COMMENT ON TYPE fairshare.change_cause IS 'One cause of a change of rank';
COMMENT ON COLUMN fairshare.change_cause.cause IS 'own jobs, same account, others, reset, policy or tree';
COMMENT ON COLUMN fairshare.change_cause.places IS 'The places that it gained, or if negative cost; the rows add up to the whole change';
COMMENT ON COLUMN fairshare.change_cause.explanation IS 'What happened, with the jobs that weigh most';
COMMENT ON COLUMN fairshare.change_cause.since IS 'The earlier time; for a user who joined after the one asked for, when they joined';
COMMENT ON COLUMN fairshare.change_cause.rank_before IS 'The rank then';
COMMENT ON COLUMN fairshare.change_cause.rank_after IS 'The rank at as_of';
