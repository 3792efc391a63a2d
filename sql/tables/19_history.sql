-- With these, an answer and a load read only the rows that they need of a long history. The queries in
-- src/pg/site/read_policy.c, price_changes.c and src/pg/load/snapshot_log.c repeat the conditions and the expression.
CREATE INDEX setting_history ON fairshare.setting (cluster) WHERE name NOT IN ('ClusterCPUs', 'ClusterNodes', 'ClusterTRES');
CREATE INDEX partition_terms ON fairshare.partition (cluster, name,
    pg_catalog.hashtextextended(coalesce(billing_weights, '') || ' ' || coalesce(qos, '') || ' ' || coalesce(over_time_limit, ''),
                                pg_catalog.interval_hash_extended(coalesce(max_time, '-1 second'), 0)),
    valid_from);
CREATE INDEX qos_with_factor ON fairshare.qos (cluster, name) WHERE usage_factor <> 1;

CREATE INDEX association_end ON fairshare.association (cluster, valid_until);
CREATE INDEX setting_end ON fairshare.setting (cluster, valid_until);
CREATE INDEX partition_end ON fairshare.partition (cluster, valid_until);
CREATE INDEX qos_end ON fairshare.qos (cluster, valid_until);
CREATE INDEX node_end ON fairshare.node (cluster, valid_until);

CREATE INDEX snapshot_first ON fairshare.snapshot (cluster, topic, authority, pg_catalog.hash_array_extended(carries, 0), first_seen);
CREATE INDEX snapshot_last ON fairshare.snapshot (cluster, topic, authority, pg_catalog.hash_array_extended(carries, 0), last_seen);
