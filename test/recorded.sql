-- Reads the recording named by :recording into temporary tables, and loads nothing. Sets :as_of to
-- the time of its exports and :time_zone to its zone.
\setenv RECORDING :recording
\set as_of `bash -c '. test/recording.sh; recording_time "$RECORDING"'`
\set time_zone `bash -c '. test/recording.sh; recording_zone "$RECORDING"'`

DO $$
BEGIN
    IF to_regclass('pg_temp.recorded_base64') IS NOT NULL THEN
        TRUNCATE recorded_base64;
        RETURN;
    END IF;

    CREATE TEMP TABLE recorded_base64 (path text, as_of timestamptz, is_input boolean, data text);

    CREATE TEMP VIEW recorded_file AS
    SELECT path, regexp_replace(path, '.*/', '') AS name, as_of, is_input, decode(data, 'base64') AS data
    FROM recorded_base64;

    -- Each row of each snapshot's sshare, as printed. Only Fair Tree prints a LevelFS.
    CREATE TEMP VIEW recorded_share AS
    SELECT f.as_of, l.number - 1 AS line, ltrim(c[1]) AS account, nullif(c[2], '') AS user_name,
           nullif(c[3], '') AS partition, c[4] AS raw_shares, c[5] AS norm_shares, c[6] AS raw_usage,
           c[7] AS norm_usage, c[8] AS effective_usage, c[9] AS fairshare,
           CASE WHEN position('|LevelFS|' IN f.data) > 0 THEN c[10] END AS level_fs
    FROM recorded_file f,
         string_to_table(convert_from(f.data, 'UTF8'), E'\n') WITH ORDINALITY l(line, number),
         string_to_array(l.line, '|') c
    WHERE f.name = 'sshare.txt' AND l.number > 1 AND l.line <> '';
END
$$;

\copy recorded_base64 FROM PROGRAM 'bash -c ". test/recording.sh; recording_files $RECORDING"'
