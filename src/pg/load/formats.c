/*
 * formats.c
 *	  Every export that can be loaded: who reads it, and who stores what was read.
 */
#include "postgres.h"

#include "pg/load/downtime_store.h"
#include "pg/load/job_table.h"
#include "pg/load/load.h"
#include "pg/load/report_store.h"
#include "pg/load/snapshot_store.h"
#include "slurm/formats/coordinator_reader.h"
#include "slurm/formats/downtime_readers.h"
#include "slurm/formats/policy_readers.h"
#include "slurm/records/reports.h"

/* Where two readers fit a file equally well, the first has it. */
const Format load_formats[] = {
	{&sacctmgr_assoc_reader, &tree_store},
	{&sacctmgr_dump_reader, &tree_store},
	{&rest_assoc_reader, &tree_store},
	{&sacctmgr_qos_reader, &policy_store},
	{&rest_qos_reader, &policy_store},
	{&sacctmgr_cluster_reader, &policy_store},
	{&jobcomp_reader, &job_store},
	{&scontrol_config_reader, &policy_store},
	{&scontrol_partition_reader, &policy_store},
	{&scontrol_node_reader, &policy_store},
	{&slurm_conf_reader, &policy_store},
	{&sinfo_table_reader, &policy_store},
	{&sinfo_list_reader, &policy_store},
	{&sacctmgr_reservation_reader, &reservation_store},
	{&sacctmgr_event_reader, &outage_store},
	{&sacctmgr_coordinator_reader, &coordinator_store},
	{&sshare_reader, &share_store},
	{&sshare_json_reader, &share_store},
	{&sprio_reader, &priority_store},
	{&squeue_reader, &queue_store},
	{&squeue_json_reader, &queue_store},
	{&sacct_reader, &job_store},
	{&sacct_json_reader, &job_store},
	{NULL, NULL},
};
