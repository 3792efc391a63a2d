CREATE TYPE fairshare.proposal AS (
    place integer,
    what_if text,
    score float8,
    score_now float8,
    checked_score float8,
    checked_score_now float8,
    noise float8,
    checked_since timestamptz,
    replays integer
);

COMMENT ON TYPE fairshare.proposal IS 'A policy that fairshare_tune() found, or the present one';
COMMENT ON COLUMN fairshare.proposal.place IS '1 is the advice. A row goes before the present policy only if it beats that in the check by more than the noise';
COMMENT ON COLUMN fairshare.proposal.what_if IS 'The change; empty for the present policy';
COMMENT ON COLUMN fairshare.proposal.score IS 'The aim''s score in the first two thirds of the period; lower is better';
COMMENT ON COLUMN fairshare.proposal.score_now IS 'The same for the present policy';
COMMENT ON COLUMN fairshare.proposal.checked_score IS 'The score in the last third, which the search did not see';
COMMENT ON COLUMN fairshare.proposal.checked_score_now IS 'The same for the present policy';
COMMENT ON COLUMN fairshare.proposal.noise IS 'How far seconds of jitter move the checked score, or 1% of it if that is more';
COMMENT ON COLUMN fairshare.proposal.checked_since IS 'Where the last third begins';
COMMENT ON COLUMN fairshare.proposal.replays IS 'How many replays were made in all';
