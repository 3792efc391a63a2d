-- Forecasts from every sixth day of two years, against what then happened to users who did stop:
-- those who started a job in the 30 days before, and none in the 30 days after. Users of one day
-- rise and fall together, so it takes many days and few users from each. Prints how many forecasts
-- were made, their mean error in the factor over days 1 to 30, and that of "nothing changes".
WITH active AS MATERIALIZED (
    SELECT DISTINCT user_name, date_bin('144 hours', start_time, '2025-01-01Z') AS period FROM site_job
), pause AS (
    SELECT user_name, period + interval '144 hours' AS since,
           lead(period, 1, timestamptz '2027-01-01Z') OVER (PARTITION BY user_name ORDER BY period) AS until
    FROM active
), stopped AS MATERIALIZED (
    SELECT day, unnest((array_agg(user_name ORDER BY md5(user_name || date_part('epoch', day))))[:3]) AS user_name
    FROM pause, generate_series(since, least(since + interval '576 hours', until - interval '720 hours'), '144 hours') day
    WHERE day >= '2025-01-01Z'
    GROUP BY day
)
SELECT count(DISTINCT (day, s.user_name)), round(avg(abs(expected - actual))::numeric, 4), round(avg(abs(present - actual))::numeric, 4)
FROM stopped s,
LATERAL (SELECT at, f.fairshare AS expected, h.fairshare AS actual, first_value(h.fairshare) OVER (ORDER BY at) AS present
         FROM fairshare_forecast(s.user_name, horizon => '720 hours', step => '24 hours', as_of => day) f
         JOIN fairshare_history(day, day + interval '720 hours', '24 hours', user_name => s.user_name) h USING (at)) p
WHERE at > day;
