ALTER TABLE fairshare.partition ADD COLUMN over_time_limit text;
