/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * How "heddle run --stats" works with the runtime. It names an empty folder in
 * the environment, where each process keeps a file with its sums. The file is
 * mapped, so it is up to date however the process ends.
 */
#ifndef HEDDLE_STATS_H
#define HEDDLE_STATS_H

#include "heddle_packets.h"

#define HEDDLE_STATS_VARIABLE	"HEDDLE_STATS_FOLDER"
#define HEDDLE_STATS_SUFFIX	".stats"
#define HEDDLE_STATS_KERNELS	1024

/**
 * struct heddle_kernel_stats - sums over launches that succeeded
 * @name: a string, perhaps cut short
 * @launches: how many
 * @from_disk: how many of them loaded a translation from the cache on disk
 * @interpreted_ns: their time on the interpreter, by enum heddle_reason
 * @translated_ns: their time in translated code
 * @waiting_ns: and waiting for that
 * @translating_ns: the translator's time, which passes beside theirs
 */
struct heddle_kernel_stats {
	char name[96];
	__u64 launches;
	__u64 from_disk;
	__u64 interpreted_ns[HEDDLE_REASON_COUNT];
	__u64 translated_ns;
	__u64 waiting_ns;
	__u64 translating_ns;
};

/**
 * struct heddle_stats - a process's file
 * @builds: calls of the compiler, or of its cache
 * @building_ns: their time
 * @copies: the copy engines' commands
 * @copied_bytes: what was moved or filled
 * @copying_ns: the time for that, on the card and on the host
 * @kernels: a hash table by name; the first, with no name, takes what does not fit
 */
struct heddle_stats {
	__u64 builds;
	__u64 building_ns;
	__u64 copies;
	__u64 copied_bytes;
	__u64 copying_ns;
	struct heddle_kernel_stats kernels[HEDDLE_STATS_KERNELS];
};

#endif
