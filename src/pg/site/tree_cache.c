/*
 * tree_cache.c
 *	  The trees that this connection has read from fairshare.association.
 *
 * Reading and arranging the tree would be most of a ranking's work, and it rarely changes. To learn
 * whether it has, each call notes which versions of the cluster's rows its snapshot sees.
 * That is ten times quicker, and needs no trigger: it is as true on a standby or a replica.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_collation.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "common/hashfn.h"
#include "lib/ilist.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/server/statement.h"
#include "pg/site/site_parts.h"
#include "policy/what_if.h"

typedef struct CachedTree
{
	dlist_node node;
	MemoryContext context;
	const char *cluster;
	uint64 fingerprint;
	int slurm_version; /* it decides the order of accounts */
	bool with_policy;
	TreeVersions *trees;

	int sites;	   /* that share its names and memberships */
	bool outdated; /* it goes with the last of them */
} CachedTree;

static dlist_head cached_trees = DLIST_STATIC_INIT(cached_trees);

/* Within a file, no two versions of rows share a place, a transaction and a command. */
static uint64
fingerprint_rows(const char *cluster)
{
	Relation table = table_open(extension_relation("association"), AccessShareLock);
	uint64 fingerprint = hash_bytes_uint32_extended(table->rd_rel->relfilenode, 0);
	ScanKeyData of_cluster;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyEntryInitialize(&of_cluster, 0, get_attnum(RelationGetRelid(table), "cluster"),
						   BTEqualStrategyNumber, InvalidOid, DEFAULT_COLLATION_OID, F_TEXTEQ,
						   CStringGetTextDatum(cluster));
	scan = systable_beginscan(table, extension_relation("association_end"), true,
							  GetActiveSnapshot(), 1, &of_cluster);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		uint32 version[] = {ItemPointerGetBlockNumber(&tuple->t_self),
							ItemPointerGetOffsetNumber(&tuple->t_self),
							HeapTupleHeaderGetRawXmin(tuple->t_data),
							HeapTupleHeaderGetRawCommandId(tuple->t_data)};

		fingerprint += hash_bytes_extended((const unsigned char *) version, sizeof(version), 0);
	}
	systable_endscan(scan);
	table_close(table, NoLock);
	return fingerprint;
}

static void
free_if_unused(CachedTree *tree)
{
	if (tree->outdated && tree->sites == 0)
		MemoryContextDelete(tree->context);
}

static void
release_tree(void *arg)
{
	CachedTree *tree = arg;

	tree->sites--;
	free_if_unused(tree);
}

/* Drops the cluster's tree if it is not as wanted. */
static CachedTree *
find_tree(const CachedTree *wanted)
{
	dlist_iter iter;

	dlist_foreach(iter, &cached_trees)
	{
		CachedTree *tree = dlist_container(CachedTree, node, iter.cur);

		if (strcmp(tree->cluster, wanted->cluster) != 0)
			continue;
		if (tree->fingerprint == wanted->fingerprint &&
			tree->slurm_version == wanted->slurm_version &&
			tree->with_policy >= wanted->with_policy)
			return tree;
		dlist_delete(&tree->node);
		tree->outdated = true;
		free_if_unused(tree);
		break;
	}
	return NULL;
}

static CachedTree *
read_tree(const Site *site, const CachedTree *wanted)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare trees", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	CachedTree *tree = palloc(sizeof(CachedTree));

	*tree = *wanted;
	tree->context = context;
	tree->cluster = pstrdup(site->cluster);
	tree->trees = site_read_trees(site, wanted->with_policy);
	MemoryContextSwitchTo(old);
	return tree;
}

TreeVersions *
site_cached_trees(const Site *site)
{
	CachedTree wanted = {.cluster = site->cluster,
						 .fingerprint = fingerprint_rows(site->cluster),
						 .slurm_version = eras_policy_at(site->eras, SECONDS_MAX)->settings.version,
						 .with_policy = site->request.for_queue};
	CachedTree *tree = find_tree(&wanted);
	MemoryContextCallback *release;

	if (tree == NULL)
	{
		tree = read_tree(site, &wanted);
		/* Any name can be asked for, so only those that have rows are kept. */
		if (tree->trees->count == 0)
			return tree->trees;
		MemoryContextSetParent(tree->context, CacheMemoryContext);
		dlist_push_head(&cached_trees, &tree->node);
	}

	/* A sanitized build's palloc() uses a child context, which goes before the callback runs. */
	release = MemoryContextAllocExtended(CurrentMemoryContext, sizeof(MemoryContextCallback), 0);
	*release = (MemoryContextCallback){release_tree, tree};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);
	tree->sites++;

	/* Built here, the version outlives the call. A tree that needs mending would raise an error. */
	if (site->request.as_of != 0 && what_if_is_blank(site->request.what_if) &&
		!changes_reshape_tree(site->changes))
		trees_at(tree->trees, site->request.as_of);
	return trees_fork(tree->trees, slot_table_fork(tree->trees->slot_table), site->eras);
}
