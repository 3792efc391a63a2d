/*
 * policy_readers.h
 *	  The readers of the tree and the policy. For each, input->records is a SiteSnapshot.
 */
#ifndef FAIRSHARE_POLICY_READERS_H
#define FAIRSHARE_POLICY_READERS_H

#include "slurm/records/snapshot.h"

extern const Reader sacctmgr_assoc_reader;
extern const Reader sacctmgr_qos_reader;
extern const Reader sacctmgr_cluster_reader;
extern const Reader sacctmgr_dump_reader;
extern const Reader scontrol_config_reader;
extern const Reader scontrol_partition_reader;
extern const Reader scontrol_node_reader;
extern const Reader slurm_conf_reader;
extern const Reader sinfo_table_reader;
extern const Reader sinfo_list_reader;
extern const Reader rest_assoc_reader;
extern const Reader rest_qos_reader;

/* Cuts a line of scontrol's records into Key=value words, and skips any others. */
typedef void (*ScontrolWordCallback)(Input *input, const char *key, const char *value,
									 bool begins_line);
extern void scontrol_read_words(Input *input, char *line, ScontrolWordCallback callback);

#endif
