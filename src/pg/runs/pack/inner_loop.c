/*
 * inner_loop.c
 *	  The inner loops of a ranking.
 *
 * One loop for everything would wait, run after run, on a long chain of dependent instructions.
 * So the first does all whole-number work, in vectors, and the second only looks up and adds.
 */
#include "postgres.h"

#include "base/prefetch.h"
#include "pg/runs/pack/inner_loop.h"

/* The widest vectors that the processor has, chosen when the library is loaded. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
	!defined(__SANITIZE_ADDRESS__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

/* A chunk of this size and the decay tables fit in the level 1 cache together. */
#define CHUNK_RUNS 128

typedef struct CutRuns
{
	int32 user[CHUNK_RUNS];
	int32 shape[CHUNK_RUNS];
	int32 ticks[CHUNK_RUNS]; /* from the run's last tick to that of the last run */
	int32 before_strides[CHUNK_RUNS];
	int32 strides[CHUNK_RUNS];
	int32 end_slice[CHUNK_RUNS];
	int32 left_out[CHUNK_RUNS];
} CutRuns;

/*
 * Works out where each run looks in the decay tables. "tick" is the last before the last run's end.
 * Returns whether some run is left out for the caller to charge; it gets no length here.
 */
FOR_EACH_PROCESSOR static bool
cut_runs(const Window *window, PackPage page, const char *restrict words, int count, Seconds tick,
		 CutRuns *restrict cut)
{
	const Decay *decay = window->decay;
	const int32 period = (int32) decay->period;
	const double inverse = 1.0 / period;
	const int32 since_first_tick = (int32) Min(tick - window->first_tick, 2 * CHARGE_LONGEST_SPAN);
	int32 some_left_out = 0;

	for (int i = 0; i < count; i++)
	{
		PackedRun run = unpack_word(&page, words, i);
		int32 to_tick = (int32) ((uint32) tick - run.end);
		int32 ticks = divide_by_inverse(to_tick + period - 1, inverse);
		int32 left_out = run.length > (uint32) Min(since_first_tick - to_tick, decay->longest - 1);
		RunPieces pieces =
			decay_cut(decay, (int32) run.length & (left_out - 1), ticks * period - to_tick);

		cut->user[i] = run.user;
		cut->shape[i] = run.shape;
		cut->ticks[i] = ticks;
		cut->before_strides[i] = pieces.before_strides;
		cut->strides[i] = pieces.strides;
		cut->end_slice[i] = pieces.end_slice;
		cut->left_out[i] = left_out;
		some_left_out |= left_out;
	}
	return some_left_out;
}

FOR_EACH_PROCESSOR static void
add_runs(const Decay *restrict decay, const CutRuns *restrict cut, int count,
		 const double *restrict discounts, const double *restrict rates, Sum *restrict sums)
{
	for (int i = 0; i < count; i++)
	{
		RunPieces pieces = {cut->before_strides[i], cut->strides[i], cut->end_slice[i]};

		sum_add(&sums[cut->user[i]],
				discounts[cut->ticks[i]] * decay_worth(decay, pieces) * rates[cut->shape[i]]);
	}
}

int
charge_packed_runs(const Window *window, const PackPage *page, const char *words, int count,
				   Charges *charges, int *left_out)
{
	const Decay *decay = window->decay;
	int left_out_count = 0;

	for (int first = 0; first < count; first += CHUNK_RUNS)
	{
		const char *chunk = words + first * sizeof(uint64);
		int size = Min(count - first, CHUNK_RUNS);
		double discounts[CHUNK_RUNS];
		CutRuns cut;
		Seconds tick;
		uint64 ticks_after;

		prefetch(chunk + CHUNK_RUNS * sizeof(uint64), CHUNK_RUNS * sizeof(uint64));
		ticks_after = window_ticks_after(window, unpack_word(page, chunk, size - 1).end, &tick);
		if (cut_runs(window, *page, chunk, size, tick, &cut))
			for (int i = 0; i < size; i++)
				if (cut.left_out[i])
					left_out[left_out_count++] = first + i;

		/* One discount for each tick, or for each run if those are fewer. */
		if (cut.ticks[0] < size)
			for (int i = 0; i <= cut.ticks[0]; i++)
				discounts[i] = decay_power(decay, ticks_after + i);
		else
			for (int i = 0; i < size; i++)
			{
				discounts[i] = decay_power(decay, ticks_after + cut.ticks[i]);
				cut.ticks[i] = i;
			}
		if (charges->redirect)
			charges->redirect(charges, cut.user, cut.shape, size);
		add_runs(decay, &cut, size, discounts, charges->rates, charges->sums);
	}
	return left_out_count;
}
