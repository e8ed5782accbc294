/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A cache on disk, as for programs and translations. For user space. It only
 * saves time, so none of its failures is an error.
 *
 * An entry is a file, named by its key, that ends in a checksum of the key and
 * the contents. Entries appear by rename, so nobody needs a lock.
 *
 * Listing a large folder is slow, above all from a guest. So each writer appends
 * a byte to the tally for each block that it adds, and only one that finds the
 * tally over the limit lists the folder, drops the entries that were used
 * longest ago, and corrects the tally.
 */
#ifndef HEDDLE_CACHE_H
#define HEDDLE_CACHE_H

#include "uapi/support/heddle_seal.h"
#include "uapi/support/heddle_size.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HEDDLE_CACHE_SIZE_VARIABLE	"HEDDLE_CACHE_SIZE"
#define HEDDLE_CACHE_DEFAULT_SIZE	(256ULL << 20)
#define HEDDLE_CACHE_PROGRAMS		"programs"
#define HEDDLE_CACHE_TRANSLATIONS	"translations"
#define HEDDLE_CACHE_BLOCK		4096
#define HEDDLE_CACHE_KEY_LENGTH		32
#define HEDDLE_CACHE_TALLY		"tally"
#define HEDDLE_CACHE_TEMPORARY		".heddle-"

struct heddle_cache {
	/* An absolute path; empty if there is no cache. */
	char folder[PATH_MAX];
	uint64_t limit_blocks;
	/* Only entries that this user has sealed count, and the folder must be no link. */
	bool is_sealed;
};

struct heddle_cache_key {
	char text[HEDDLE_CACHE_KEY_LENGTH + 1];
};

struct heddle_cache_entry {
	struct heddle_cache_key key;
	struct timespec used;
	uint64_t blocks;
};

static inline const char *heddle_cache_setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

/* The bound on each cache. False, with the default, if the setting is not a size. */
static inline bool heddle_cache_size(uint64_t *size)
{
	const char *text = heddle_cache_setting(HEDDLE_CACHE_SIZE_VARIABLE);

	if (text && heddle_parse_size(text, size))
		return true;
	*size = HEDDLE_CACHE_DEFAULT_SIZE;
	return !text;
}

/* Finds the place of the user's cache of that name. False if there is to be none. */
static inline bool heddle_cache_locate(struct heddle_cache *cache, const char *name)
{
	static const char *const choices[][2] = {
		{ "HEDDLE_CACHE_DIR", "" },
		{ "XDG_CACHE_HOME", "/heddle" },
		{ "HOME", "/.cache/heddle" },
	};
	char here[PATH_MAX] = "";
	uint64_t size;

	heddle_cache_size(&size);
	*cache = (struct heddle_cache){ .limit_blocks = size / HEDDLE_CACHE_BLOCK };
	for (size_t i = 0; cache->limit_blocks && i < sizeof(choices) / sizeof(*choices); i++) {
		const char *base = heddle_cache_setting(choices[i][0]);

		if (!base)
			continue;
		if ((*base == '/' || getcwd(here, sizeof(here))) &&
		    snprintf(cache->folder, PATH_MAX, "%s%s%s%s/%s", here, *here ? "/" : "", base,
			     choices[i][1], name) < PATH_MAX)
			return true;
		break;
	}
	cache->folder[0] = '\0';
	return false;
}

/* Adds a file's build to a hash. Size and time, unlike the inode, are the same in a guest. */
static inline uint64_t heddle_cache_mix_file(uint64_t hash, const char *path)
{
	struct stat status = {0};
	int64_t facts[3];

	stat(path, &status);
	facts[0] = status.st_size;
	facts[1] = status.st_mtim.tv_sec;
	facts[2] = status.st_mtim.tv_nsec;
	return XXH3_64bits_withSeed(facts, sizeof(facts), hash);
}

static inline struct heddle_cache_key heddle_cache_key(const void *data, size_t size, uint64_t seed)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
	struct heddle_cache_key key;

	snprintf(key.text, sizeof(key.text), "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
	return key;
}

static inline uint64_t heddle_cache_checksum(const struct heddle_cache_key *key, const void *data,
					     size_t size)
{
	return XXH3_64bits_withSeed(data, size, XXH3_64bits(key->text, HEDDLE_CACHE_KEY_LENGTH));
}

/* Returns the folder's descriptor, or -1. */
static inline int heddle_cache_open(const struct heddle_cache *cache)
{
	int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | (cache->is_sealed ? O_NOFOLLOW : 0);

	return cache->folder[0] ? open(cache->folder, flags) : -1;
}

/* Makes the folder and those above it, unless it is there. Says whether it can be used. */
static inline bool heddle_cache_make(const struct heddle_cache *cache)
{
	int folder = heddle_cache_open(cache);
	char path[PATH_MAX] = "";

	for (size_t i = 0; folder < 0 && cache->folder[i]; i++) {
		path[i] = cache->folder[i];
		if (cache->folder[i + 1] == '/' || !cache->folder[i + 1])
			mkdir(path, 0700);
	}
	if (folder < 0)
		folder = heddle_cache_open(cache);
	return folder >= 0 && !close(folder);
}

static inline uint64_t heddle_cache_blocks(uint64_t size)
{
	return (size + HEDDLE_CACHE_BLOCK - 1) / HEDDLE_CACHE_BLOCK;
}

/* An entry that would push most others out is not worth keeping. */
static inline bool heddle_cache_admits(const struct heddle_cache *cache, uint64_t size)
{
	return heddle_cache_blocks(size) <= cache->limit_blocks / 2;
}

static inline bool heddle_cache_may_read(const struct heddle_cache *cache, const struct stat *file)
{
	if (cache->is_sealed && (!heddle_is_sealed(file->st_mode) || file->st_uid != geteuid()))
		return false;
	return file->st_size >= (off_t)sizeof(uint64_t) &&
	       heddle_cache_admits(cache, file->st_size);
}

/* Returns an entry's contents and a zero byte, for free(); or NULL if it is absent or damaged. */
static inline void *heddle_cache_read(const struct heddle_cache *cache,
				      const struct heddle_cache_key *key, size_t *size)
{
	int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	int folder = heddle_cache_open(cache);
	int file = folder < 0 ? -1 : openat(folder, key->text, flags);
	uint64_t checksum = 0;
	struct stat status;
	char *data = NULL;

	if (file >= 0 && !fstat(file, &status) && heddle_cache_may_read(cache, &status))
		data = malloc(status.st_size);
	if (data) {
		struct iovec parts[] = {
			{ data, status.st_size - sizeof(checksum) },
			{ &checksum, sizeof(checksum) },
		};

		*size = parts[0].iov_len;
		data[*size] = '\0';
		if (readv(file, parts, 2) == status.st_size &&
		    checksum == heddle_cache_checksum(key, data, *size)) {
			futimens(file, NULL);
		} else {
			free(data);
			data = NULL;
		}
	}
	if (file >= 0)
		close(file);
	if (folder >= 0)
		close(folder);
	return data;
}

static inline bool heddle_cache_is_key(const char *name)
{
	return strspn(name, "0123456789abcdef") == HEDDLE_CACHE_KEY_LENGTH &&
	       !name[HEDDLE_CACHE_KEY_LENGTH];
}

/* Entries, and what interrupted writers left. Any other file is not ours to remove. */
static inline int heddle_cache_is_ours(const struct dirent *file)
{
	if (!strncmp(file->d_name, HEDDLE_CACHE_TEMPORARY, strlen(HEDDLE_CACHE_TEMPORARY)))
		return strlen(file->d_name) <= HEDDLE_CACHE_KEY_LENGTH;
	return heddle_cache_is_key(file->d_name);
}

static inline int heddle_cache_compare(const void *left, const void *right)
{
	const struct timespec *a = &((const struct heddle_cache_entry *)left)->used;
	const struct timespec *b = &((const struct heddle_cache_entry *)right)->used;

	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? 1 : -1;
	return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Returns our files in an open folder, newest first, for free(). */
static inline struct heddle_cache_entry *heddle_cache_list(int folder, size_t *count)
{
	struct dirent **files = NULL;
	int found = scandirat(folder, ".", &files, heddle_cache_is_ours, NULL);
	struct heddle_cache_entry *entries = found > 0 ? calloc(found, sizeof(*entries)) : NULL;
	struct stat status;

	*count = 0;
	for (int i = 0; i < found; i++) {
		if (entries && !fstatat(folder, files[i]->d_name, &status, 0)) {
			struct heddle_cache_entry *entry = &entries[(*count)++];

			memcpy(entry->key.text, files[i]->d_name, strlen(files[i]->d_name));
			entry->used = status.st_mtim;
			entry->blocks = heddle_cache_blocks(status.st_size);
		}
		free(files[i]);
	}
	free((void *)files);
	if (entries)
		qsort(entries, *count, sizeof(*entries), heddle_cache_compare);
	return entries;
}

/* Returns the blocks that remain. */
static inline uint64_t heddle_cache_evict(int folder, uint64_t wanted_blocks)
{
	size_t count, i = 0;
	struct heddle_cache_entry *entries = heddle_cache_list(folder, &count);
	uint64_t kept = 0;

	for (; i < count && kept + entries[i].blocks <= wanted_blocks; i++)
		kept += entries[i].blocks;
	for (; i < count; i++)
		unlinkat(folder, entries[i].key.text, 0);
	free(entries);
	return kept;
}

static inline void heddle_cache_account(const struct heddle_cache *cache, int folder,
					uint64_t blocks)
{
	int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	int tally = openat(folder, HEDDLE_CACHE_TALLY, flags, 0666);
	char *marks = calloc(blocks, 1);

	if (tally >= 0 && marks && write(tally, marks, blocks) > 0) {
		uint64_t total = lseek(tally, 0, SEEK_END), wanted = cache->limit_blocks * 3 / 4;

		/* A new tally knows nothing of the entries that are there already. */
		if (total > cache->limit_blocks || total == blocks)
			ftruncate(tally, (off_t)heddle_cache_evict(folder, wanted));
	}
	free(marks);
	if (tally >= 0)
		close(tally);
}

/* Adds or replaces an entry, if the folder has been made. Says whether it did. */
static inline bool heddle_cache_write(const struct heddle_cache *cache,
				      const struct heddle_cache_key *key, const void *data,
				      size_t size)
{
	uint64_t checksum = heddle_cache_checksum(key, data, size), unique;
	struct iovec parts[] = { { (void *)data, size }, { &checksum, sizeof(checksum) } };
	size_t total = size + sizeof(checksum);
	struct heddle_cache_key temporary;
	bool is_written;
	int folder, file;

	/* Not mkstemp(), whose files ignore the umask; nor the process id, which guests share. */
	if (!heddle_cache_admits(cache, total) ||
	    getrandom(&unique, sizeof(unique), GRND_INSECURE) != sizeof(unique))
		return false;
	snprintf(temporary.text, sizeof(temporary), HEDDLE_CACHE_TEMPORARY "%016" PRIx64, unique);
	folder = heddle_cache_open(cache);
	if (folder < 0)
		return false;

	file = openat(folder, temporary.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      cache->is_sealed ? HEDDLE_SEALED_MODE : 0666);
	is_written = file >= 0 && writev(file, parts, 2) == (ssize_t)total;
	is_written = file >= 0 && !close(file) && is_written &&
		     !renameat(folder, temporary.text, folder, key->text);
	if (is_written)
		heddle_cache_account(cache, folder, heddle_cache_blocks(total));
	else
		unlinkat(folder, temporary.text, 0);
	close(folder);
	return is_written;
}

#endif
