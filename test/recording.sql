\set recording_echo :ECHO \set ECHO none
-- Loads the recording named by :recording as cluster "lab", in place of an earlier one, and prints
-- nothing. recorded.sql says what else it leaves.
\ir recorded.sql

DO $$
DECLARE
    tab regclass;
BEGIN
    FOR tab IN
        SELECT attrelid FROM pg_extension JOIN pg_attribute ON attrelid = ANY (extconfig)
        WHERE extname = 'fairshare' AND attname = 'cluster'
    LOOP
        EXECUTE format($sql$DELETE FROM %s WHERE cluster = 'lab'$sql$, tab);
    END LOOP;
    DELETE FROM fairshare.cluster WHERE name = 'lab';
END
$$;

SELECT count(*) AS recording_loads
FROM (SELECT * FROM recorded_file WHERE is_input ORDER BY as_of, name LIKE 'sacct%', name) f,
     fairshare_load(f.data, 'lab', :'time_zone', f.as_of) \gset

\set recording_events `bash -c '. test/recording.sh; recording_events "$RECORDING"'`
:recording_events
\set ECHO :recording_echo
