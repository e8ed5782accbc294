// SPDX-License-Identifier: MIT
/*
 * An entry is a file, named by a hash of the request and of the compiler's build. It holds a
 * checksum, that name, and the reply. Entries appear by rename, so nobody needs a lock.
 *
 * Listing a large folder is slow, above all from a guest. So each writer appends a byte to the
 * tally for each block that it adds, and only one that finds the tally over the limit lists the
 * folder, drops the entries that were used longest ago, and corrects the tally.
 */
#include "compiler/client/cache.h"

#include "compiler/client/connection.h"
#include "compiler/common/elf_file.h"
#include "uapi/support/heddle_size.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define DEFAULT_LIMIT (256ULL << 20)
#define BLOCK_SIZE    4096
#define KEY_LENGTH    32
#define TALLY_NAME    "tally"

struct location {
    char folder[PATH_MAX];
    char key[KEY_LENGTH + 1];
    char path[PATH_MAX + KEY_LENGTH + 1];
    uint64_t limit_blocks;
};

struct listed_entry {
    char name[KEY_LENGTH + 1];
    struct timespec used;
    uint64_t blocks;
};

static uint64_t compiler_build;

/* Size and time, unlike device and inode, are the same from inside a guest. */
static void mix_in_file(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    compiler_build = XXH3_64bits_withSeed(facts, sizeof(facts), compiler_build);
}

static void identify_compiler(void)
{
    const char *helper = connection_helper_path();
    const char *slash = strrchr(helper, '/');
    char builtins[PATH_MAX];
    snprintf(builtins, sizeof(builtins), "%.*s" BUILTINS_FILE,
             slash ? (int)(slash + 1 - helper) : 0, helper);
    mix_in_file(helper);
    mix_in_file(builtins);
}

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static uint64_t size_limit(void)
{
    const char *text = setting("HEDDLE_CACHE_SIZE");
    uint64_t size = DEFAULT_LIMIT;
    if (!text || heddle_parse_size(text, &size))
        return size;

    static _Atomic bool warned;
    if (!warned)
        fprintf(stderr, "heddle: ignoring HEDDLE_CACHE_SIZE=%s: not a size such as 64M\n", text);
    warned = true;
    return DEFAULT_LIMIT;
}

static bool find_folder(char folder[PATH_MAX])
{
    static const char *const choices[][2] = {
        {"HEDDLE_CACHE_DIR", ""},
        {"XDG_CACHE_HOME", "/heddle"},
        {"HOME", "/.cache/heddle"},
    };
    for (size_t i = 0; i < sizeof(choices) / sizeof(choices[0]); i++) {
        const char *base = setting(choices[i][0]);
        if (base)
            return snprintf(folder, PATH_MAX, "%s%s/programs", base, choices[i][1]) < PATH_MAX;
    }
    return false;
}

/* False if there is to be no cache. */
static bool locate(struct compiler_blob request, struct location *location)
{
    location->limit_blocks = size_limit() / BLOCK_SIZE;
    if (!location->limit_blocks || !find_folder(location->folder))
        return false;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_compiler);
    XXH128_hash_t hash = XXH3_128bits_withSeed(request.data, request.size, compiler_build);
    snprintf(location->key, sizeof(location->key), "%016" PRIx64 "%016" PRIx64, hash.high64,
             hash.low64);
    snprintf(location->path, sizeof(location->path), "%s/%s", location->folder, location->key);
    return true;
}

bool cache_find(struct compiler_blob request, struct buffer *storage, struct reply *reply)
{
    struct location location;
    if (!locate(request, &location) || !buffer_read_path(storage, location.path, PROTOCOL_MAX_SIZE))
        return false;

    struct cursor cursor = {.rest = buffer_blob(storage)};
    uint64_t checksum = cursor_number(&cursor);
    if (strcmp(cursor_string(&cursor), location.key) != 0 ||
        checksum != file_checksum(storage->data, storage->size, 0) ||
        !reply_decode(cursor.rest, reply) || !dependencies_hold(reply->dependencies))
        return false;
    utimensat(AT_FDCWD, location.path, NULL, 0);
    return true;
}

static uint64_t blocks_of(uint64_t size)
{
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE;
}

/* Entries, and what interrupted writers left. Any other file is not ours to remove. */
static bool is_ours(const char *name)
{
    size_t length = strlen(name);
    if (strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0)
        return length <= KEY_LENGTH;
    return length == KEY_LENGTH && strspn(name, "0123456789abcdef") == KEY_LENGTH;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct listed_entry *)left)->used;
    const struct timespec *b = &((const struct listed_entry *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Returns the blocks that remain. */
static uint64_t evict(DIR *folder, uint64_t wanted_blocks)
{
    struct buffer list = {0};
    int folder_fd = dirfd(folder);
    for (struct dirent *file; folder_fd >= 0 && (file = readdir(folder));) {
        struct stat status;
        if (!is_ours(file->d_name) || fstatat(folder_fd, file->d_name, &status, 0) != 0)
            continue;
        struct listed_entry entry = {.used = status.st_mtim, .blocks = blocks_of(status.st_size)};
        memcpy(entry.name, file->d_name, strlen(file->d_name) + 1);
        buffer_append(&list, &entry, sizeof(entry));
    }
    if (!list.data)
        return 0;

    struct listed_entry *entries = (struct listed_entry *)list.data;
    size_t count = list.size / sizeof(*entries);
    qsort(entries, count, sizeof(*entries), compare_newest_first);
    uint64_t kept = 0;
    size_t i = 0;
    for (; i < count && kept + entries[i].blocks <= wanted_blocks; i++)
        kept += entries[i].blocks;
    for (; i < count; i++)
        unlinkat(folder_fd, entries[i].name, 0);
    buffer_free(&list);
    return kept;
}

static void account(const struct location *location, uint64_t blocks)
{
    DIR *folder = opendir(location->folder);
    if (!folder)
        return;
    int folder_fd = dirfd(folder), flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
    int tally = folder_fd < 0 ? -1 : openat(folder_fd, TALLY_NAME, flags, 0666);
    char *marks = calloc(blocks, 1);
    if (tally >= 0 && marks && write_all(tally, (struct compiler_blob){marks, blocks})) {
        /* A new tally knows nothing of the entries that are there already. */
        uint64_t total = lseek(tally, 0, SEEK_END);
        if (total > location->limit_blocks || total == blocks)
            ftruncate(tally, (off_t)evict(folder, location->limit_blocks * 3 / 4));
    }
    free(marks);
    if (tally >= 0)
        close(tally);
    closedir(folder);
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static bool write_entry(char *path, struct buffer *entry)
{
    file_seal(entry->data, entry->size, 0);
    if (replace_file(path, buffer_blob(entry)))
        return true;
    if (errno != ENOENT)
        return false;
    make_folders(path);
    return replace_file(path, buffer_blob(entry));
}

void cache_store(struct compiler_blob request, const struct reply *reply)
{
    struct location location;
    if (!locate(request, &location))
        return;
    struct buffer entry = {0};
    buffer_put_number(&entry, 0);
    buffer_put_string(&entry, location.key);
    reply_encode(&entry, reply);
    /* An entry that would push most others out is not worth keeping. */
    uint64_t blocks = blocks_of(entry.size);
    if (!entry.failed && blocks <= location.limit_blocks / 2 && write_entry(location.path, &entry))
        account(&location, blocks);
    buffer_free(&entry);
}
