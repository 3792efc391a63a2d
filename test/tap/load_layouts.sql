-- One table of jobs in every layout, and files that are no table at all.
BEGIN;
SELECT no_plan();
\i test/loading.sql

CREATE TEMP TABLE sample (n int, cells text[]);
INSERT INTO sample VALUES
    (0, '{JobID,User,Account,State,Start,End,ReqTRES,AllocTRES,JobName}'),
    (1, '{1,ana,lab,"CANCELLED by 0",2025-03-14T10:00:00,2025-03-14T10:01:40,"cpu=2,node=1","billing=3,cpu=2,node=1","a, b; \"c\""}'),
    (2, '{2,bo,lab,PENDING,Unknown,Unknown,"cpu=1,node=1","",x}'),
    (3, '{3_1,bo,lab,FAILED,2025-03-14T10:00:00,2025-03-14T10:00:10,"","cpu=1,gres/gpu:a=1,gres/gpu=1,node=1",""}');

-- "cell" is an expression over c, the cell's text, and i, its column.
CREATE FUNCTION pg_temp.written(delimiter text, cell text DEFAULT 'c', line_end text DEFAULT E'\n', first int DEFAULT 0)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format('SELECT string_agg((SELECT string_agg(%s, $1 ORDER BY i) FROM unnest(cells) WITH ORDINALITY u (c, i)) || $2, $3 ORDER BY n)
                    FROM sample WHERE n >= $4', cell) INTO result USING delimiter, line_end, '', first;
    RETURN result;
END
$$;

CREATE TEMP TABLE layout (name text, file text, columns text);
INSERT INTO layout VALUES
    ('-P', pg_temp.written('|')),
    ('-p', pg_temp.written('|', line_end => E'|\n')),
    ('no last line end', rtrim(pg_temp.written('|'), E'\n')),
    ('a delimiter of two characters', pg_temp.written('^|^', line_end => E'^|^\n')),
    ('a doubled delimiter', pg_temp.written('||')),
    ('bare commas', pg_temp.written(',')),
    ('bare blanks', pg_temp.written(' ')),
    ('bare semicolons', pg_temp.written(';')),
    ('tabs', pg_temp.written(E'\t')),
    ('blanks around the cells', pg_temp.written(' | ')),
    ('CSV', pg_temp.written(',', $$CASE WHEN c ~ '[,"]' THEN '"' || replace(c, '"', '""') || '"' ELSE c END$$, E'\r\n')),
    ('all in quotes', pg_temp.written(';', $$'"' || replace(c, '"', '""') || '"'$$)),
    ('a line break in quotes', pg_temp.written(',', $$'"' || replace(replace(c, '"', '""'), 'a, b', E'a\nb,\nc') || '"'$$)),
    ('quotes that never close', pg_temp.written(E'\t', $$CASE WHEN n > 0 AND i = 9 THEN '"half open' ELSE c END$$)),
    ('lone carriage returns', pg_temp.written('|', line_end => E'\r')),
    ('a byte-order mark', U&'\FEFF' || pg_temp.written('|')),
    ('a header in capitals', pg_temp.written('|', 'CASE n WHEN 0 THEN upper(c) ELSE c END')),
    ('a title and empty rows', E'Jobs by User; Account;;;;;;;\n;;;;;;;;\n\n' || pg_temp.written(';', line_end => E'\n;;;;;;;;\n')),
    ('an empty first column', pg_temp.written(E'\t', $$CASE i WHEN 1 THEN E'\t' ELSE '' END || c$$)),
    ('-P, which a spreadsheet split at the commas and filled up', pg_temp.written('|', line_end => E',,\r\n,,,\r\n')),
    ('-P, which a spreadsheet kept in one column', regexp_replace(replace(pg_temp.written('|'), '"', '""'), '^(.*,.*)$', '"\1"', 'gn')),
    ('twice, joined', repeat(U&'\FEFF' || pg_temp.written('|'), 2)),
    ('joined to another layout', E'Account|JobIDRaw|User|Start|End|NCPUS\n' || pg_temp.written(E'\t')),
    ('fixed width', regexp_replace(pg_temp.written(' ', 'lpad(c, 40)', E' \n'), E'\n', E'\n' || repeat(repeat('-', 40) || ' ', 9) || E'\n'));
INSERT INTO layout
SELECT 'no header, ' || name, pg_temp.written(delimiter, line_end => line_end, first => 1), array_to_string(cells, ',')
FROM sample, (VALUES ('-P', '|', E'\n'), ('-p', '|', E'|\n'), ('a longer delimiter', '|#', E'\n'), ('tabs', E'\t', E'\n')) v (name, delimiter, line_end)
WHERE n = 0;
INSERT INTO layout VALUES ('columns named for a file with a header', pg_temp.written('|'), 'User,JobID');

SELECT is(pg_temp.outcome(convert_to(file, 'UTF8'), columns => columns) || ' ' || pg_temp.runs('alloc_tres'),
          '3: ana=300 bo=10 billing=3,cpu=2,node=1 null cpu=1,gres/gpu=1,gres/gpu:a=1,node=1', name)
FROM layout;

SELECT is(pg_temp.outcome(pg_temp.bytes('7                  ana        lab        100        200          2 ',
                                        '7.extern                      lab        100        200          2 ',
                                        '8            visiting+        lab        100        200          2 '),
                          columns => 'JobID,User%9,Account,Start,End,NCPUS'),
          '1: ana=200; line 3: User "visiting+" is cut short; export with sacct -P', 'fixed width without a header');

-- The result does not depend on where the chunks end, within the first megabyte or after it.
CREATE FUNCTION pg_temp.in_chunks(file bytea, size int, skip int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    chunks refcursor;
    result fairshare.load_result;
BEGIN
    PERFORM pg_temp.forget();
    OPEN chunks FOR SELECT substr(file, at, CASE at WHEN 1 THEN skip ELSE size END)
                    FROM (SELECT 1 UNION ALL SELECT generate_series(skip + 1, length(file), size) ORDER BY 1) s (at);
    result := fairshare.load_chunks(chunks, time_zone => 'UTC');
    CLOSE chunks;
    RETURN format('%s %s %s', result.records, result.rejected, pg_temp.usage());
END
$$;
SELECT is(pg_temp.in_chunks(convert_to(pg_temp.written('|') || repeat(repeat(' ', 1023) || E'\n', 1024) || pg_temp.written('|', line_end => E'\r\n'), 'UTF8'), size, 1048000),
          '6 0 ana=300 bo=10', format('a table in chunks of %s bytes', size))
FROM unnest('{1,7}'::int[]) size;
SELECT is(pg_temp.in_chunks(convert_to('{"jobs": [' || repeat(' ', 1048576) || '{"job_id": 1, "name": "\\\"]}", "x": -Infinity, "user": "ana", "account": "lab",
                            "time": {"start": 100, "end": 200}, "tres": {"allocated": [{"type": "cpu", "count": 2}]}}]}', 'UTF8'), 1, 1048000),
          '1 0 ana=200', 'JSON in chunks of one byte');

SELECT alike(pg_temp.outcome(convert_to(pg_temp.written('|', first => 1), 'UTF8')), 'ERROR 22P04: the table has no header %', 'a table needs its columns');
SELECT alike(pg_temp.outcome(convert_to(pg_temp.written('|', first => 3) || pg_temp.written('|'), 'UTF8')), '3: %; line 1: the row stands above the header',
             'a row is no title');
SELECT alike(pg_temp.outcome('1|2', columns => 'Colour,Size'), 'ERROR 22023: the columns % are not those of any export', 'unknown columns are refused');
SELECT alike(pg_temp.outcome(file), expected, name)
FROM (VALUES ('binary', '\x7f454c4602010100'::bytea, 'ERROR 22P04: the file is binary, not text'),
             ('gzip', '\x1f8b0800', 'ERROR 22P04: the file is compressed %'),
             ('UTF-16', '\xfffe4a006f00', 'ERROR 22P04: %UTF-16'),
             ('a web page', convert_to(E'Account\u00a0User\u00a0RawShares', 'UTF8'), 'ERROR 22P04: the file has no-break spaces%'),
             ('a long first line', repeat('x', 2000000)::bytea, 'ERROR 54000: the first line is too long %'),
             ('a long later line', pg_temp.completed('JobID', '1') || repeat('x', 5000000)::bytea, 'ERROR 54000: line 3 is longer than the limit of 4 MB'),
             ('nesting', repeat('{"jobs":[', 1000)::bytea, 'ERROR 54000: JSON is nested deeper %'),
             ('bare nesting', repeat('[', 1000)::bytea, 'ERROR 22P04: the file is not a Slurm export%'),
             ('null', NULL, 'ERROR 22004: the data to load is null')) f (name, file, expected);

-- Whatever is damaged, the load ends in a result or in an error that was meant for users.
SELECT setseed(0.25);
SELECT is_empty($$
    SELECT name, outcome
    FROM layout, generate_series(1, 8) round, convert_to(file, 'UTF8') bytes,
         LATERAL (SELECT pg_temp.outcome(overlay(bytes PLACING substr('|,;"\012\000\377 -+.9'::bytea, 1 + (random() * 11)::int + 0 * round, 1)
                                                 FROM 1 + (random() * length(bytes))::int FOR (random() * 9)::int), columns => columns) OFFSET 0) o (outcome)
    WHERE outcome ~ '^ERROR (?!22P04|2200[79]|42703)'$$, 'damaged files');

SELECT * FROM finish();
ROLLBACK;
