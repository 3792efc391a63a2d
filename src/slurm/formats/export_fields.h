/*
 * export_fields.h
 *	  The columns to ask Slurm for: what the command's sync asks, and what the readers'
 *	  hints advise.
 */
#ifndef FAIRSHARE_EXPORT_FIELDS_H
#define FAIRSHARE_EXPORT_FIELDS_H

#define SACCT_JOB_FIELDS                                                                           \
	"JobID,JobIDRaw,Cluster,Account,User,Partition,QOS,State,Submit,Eligible,Start,End,"           \
	"Elapsed,Suspended,Timelimit,ReqTRES,AllocTRES,NodeList,Reservation,Constraints"

#define SACCTMGR_ASSOC_FIELDS                                                                      \
	"Cluster,Account,User,Partition,ParentName,Share,Priority,GrpTRESMins,GrpTRESRunMins,"         \
	"GrpTRES,GrpJobs,MaxJobs,QOS"

#define SACCTMGR_RESERVATION_FIELDS "Cluster,Name,TimeStart,TimeEnd,NodeName,TRES,Flags"

#endif
