/*
 * host_list.h
 *	  Slurm's host lists, such as "n[01-16,20],gpu1".
 */
#ifndef FAIRSHARE_HOST_LIST_H
#define FAIRSHARE_HOST_LIST_H

#define HOST_NAME_SIZE 256 /* with the final zero */
#define HOST_LIST_MAX 1000000

/* The name lasts only as long as the call. */
typedef void (*HostCallback)(const char *name, void *arg);

/*
 * Calls back with each name in turn. Returns false, perhaps after some calls, if the text is not
 * a host list or has more than HOST_LIST_MAX names.
 */
extern bool host_list_each(const char *hosts, HostCallback callback, void *arg);

#endif
