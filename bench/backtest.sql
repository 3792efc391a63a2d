-- Forecasts from six days of the workload, against what then happened to users who did stop: those
-- who started a job in the 30 days before, and none in the 30 days after. Prints how many forecasts
-- were made, their mean error in the factor over days 1 to 30, and that of "nothing changes".
WITH stopped AS MATERIALIZED (
    SELECT day, user_name
    FROM generate_series(timestamptz '2026-01-10Z', '2026-11-30Z', '1512 hours') day,
    LATERAL (SELECT user_name FROM site_job
             WHERE end_time > day - interval '720 hours'
               AND start_time BETWEEN day - interval '720 hours' AND day + interval '720 hours'
             GROUP BY user_name HAVING max(start_time) < day
             ORDER BY md5(user_name) LIMIT 25) u
)
SELECT count(DISTINCT (day, s.user_name)), round(avg(abs(expected - actual))::numeric, 4), round(avg(abs(present - actual))::numeric, 4)
FROM stopped s,
LATERAL (SELECT at, f.fairshare AS expected, h.fairshare AS actual, first_value(h.fairshare) OVER (ORDER BY at) AS present
         FROM fairshare_forecast(s.user_name, horizon => '720 hours', step => '24 hours', as_of => day) f
         JOIN fairshare_history(day, day + interval '720 hours', '24 hours', user_name => s.user_name) h USING (at)) p
WHERE at > day;
