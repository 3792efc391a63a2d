ALTER TABLE fairshare.job ADD tasks integer;
