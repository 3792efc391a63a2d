/*
 * export_fields.h
 *	  The columns to ask Slurm for: what the command's sync asks, and what the readers'
 *	  hints advise.
 */
#ifndef FAIRSHARE_EXPORT_FIELDS_H
#define FAIRSHARE_EXPORT_FIELDS_H

#include "core/limit_kinds.h"

#define SACCT_JOB_FIELDS                                                                           \
	"JobID,JobIDRaw,Cluster,Account,User,Partition,QOS,State,Submit,Eligible,Start,End,"           \
	"Elapsed,Suspended,Timelimit,ReqTRES,AllocTRES,NodeList,Reservation,Constraints"

#define SACCTMGR_ASSOC_FIELDS                                                                      \
	"Cluster,Account,User,Partition,ParentName,Share,Priority" ASSOCIATION_LIMITS(                 \
		LIMIT_FORMAT) ",QOS"

#define SACCTMGR_QOS_FIELDS "Name,Priority,UsageFactor,LimitFactor,Flags" QOS_LIMITS(LIMIT_FORMAT)

#define SACCTMGR_RESERVATION_FIELDS "Cluster,Name,TimeStart,TimeEnd,NodeName,TRES,Flags"

#endif
