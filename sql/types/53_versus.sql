CREATE TYPE fairshare.versus_row AS (
    term text,
    points float8,
    versus_points float8,
    lead float8
);

COMMENT ON TYPE fairshare.versus_row IS 'One term of two jobs'' priorities, or their totals';
COMMENT ON COLUMN fairshare.versus_row.term IS 'A column of fairshare_priority(); the last row is priority';
COMMENT ON COLUMN fairshare.versus_row.points IS 'Its value for job_id; a nice value is subtracted';
COMMENT ON COLUMN fairshare.versus_row.versus_points IS 'Its value for versus_job';
COMMENT ON COLUMN fairshare.versus_row.lead IS 'How far it puts job_id ahead of versus_job; negative if behind';
