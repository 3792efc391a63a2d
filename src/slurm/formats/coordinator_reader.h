/*
 * coordinator_reader.h
 *	  The reader of sacctmgr's coordinators. Its input->records is a Report.
 */
#ifndef FAIRSHARE_COORDINATOR_READER_H
#define FAIRSHARE_COORDINATOR_READER_H

#include "slurm/records/reports.h"

enum
{
	COORDINATOR_ACCOUNT,
	COORDINATOR_USER,
	COORDINATOR_FIELDS
};

extern const Field coordinator_fields[COORDINATOR_FIELDS];
extern const Reader sacctmgr_coordinator_reader;

#endif
