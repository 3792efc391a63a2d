/*
 * formats.c
 *	  Every export that can be loaded: who reads it, and who stores what was read.
 */
#include "postgres.h"

#include "pg/load/job_table.h"
#include "pg/load/load.h"

/* Where two readers fit a file equally well, the first has it. */
const Format load_formats[] = {
	{&sacct_reader, &job_store},
	{&sacct_json_reader, &job_store},
	{NULL, NULL},
};
