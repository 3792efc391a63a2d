-- Version 1.0.0 could pack a run twice, or miss it. The next load or refresh makes the packed copy anew.
TRUNCATE fairshare.pack_segment, fairshare.pack_mark, fairshare.pack_total, fairshare.pack_page;
ALTER TABLE fairshare.pack_segment ADD COLUMN triggers_version bigint NOT NULL;
