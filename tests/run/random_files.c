// SPDX-License-Identifier: MIT
/*
 * random_files SEED COUNT: does random things to the files of the current folder, and prints each
 * result, while another process keeps looking at them. The host and the guest must print the same.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MAX_SIZE        70000
#define PAGE            4096

static const char *const names[] = {"a", "b", "c", "d", "e", "d/a", "d/b", "d/e", "e/a", "e/d"};
static int files[8] = {-1, -1, -1, -1, -1, -1, -1, -1};
static char bytes[MAX_SIZE];

static unsigned pick(unsigned count)
{
    return random() % count;
}

static const char *pick_name(void)
{
    return names[pick(COUNT_OF(names))];
}

/* Small sizes and the edges of pages come often. */
static size_t pick_size(void)
{
    switch (pick(3)) {
    case 0:
        return pick(200);
    case 1:
        return PAGE * (1 + pick(8)) - 1 + pick(3);
    default:
        return pick(MAX_SIZE);
    }
}

static size_t pick_bytes(void)
{
    size_t size = pick_size();

    memset(bytes, 1 + (int)pick(255), size);
    for (size_t i = 0; i < size; i += 97)
        bytes[i] = (char)i;
    return size;
}

static void show(const char *what, long result)
{
    printf("%s %ld %s\n", what, result, result < 0 ? strerrorname_np(errno) : "");
}

static void show_bytes(const char *what, const void *start, ssize_t count)
{
    show(what, count);
    printf("  %016" PRIx64 "\n", XXH64(start, count < 0 ? 0 : count, 0));
}

static void show_status(const char *what, int result, const struct stat *status)
{
    show(what, result);
    if (result == 0 && !S_ISDIR(status->st_mode))
        printf("  %o %lu %ld\n", status->st_mode, status->st_nlink, status->st_size);
}

static void reopen(int *fd)
{
    static const int modes[] = {O_RDWR, O_RDWR, O_RDWR, O_RDONLY, O_WRONLY};
    static const int extras[] = {
        0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_CREAT | O_TRUNC, O_CREAT | O_APPEND, O_TMPFILE};
    int flags = modes[pick(COUNT_OF(modes))], extra = extras[pick(COUNT_OF(extras))];
    const char *name = pick_name();
    struct stat status;

    if (*fd >= 0)
        show("close", close(*fd));
    *fd = open(extra == O_TMPFILE ? "." : name, flags | extra, 0666);
    show("open", *fd);
    /* What a folder's descriptor does differs between the host's own file systems. */
    if (*fd >= 0 && fstat(*fd, &status) == 0 && S_ISDIR(status.st_mode)) {
        close(*fd);
        *fd = -1;
    }
}

static void use_mapping(int fd)
{
    struct stat status;

    if (fstat(fd, &status) < 0 || !status.st_size)
        return;

    char *mapped = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    show("mmap", mapped == MAP_FAILED ? -1 : 0);
    if (mapped == MAP_FAILED)
        return;

    size_t at = pick(status.st_size), size = pick_bytes();
    memcpy(mapped + at, bytes, size < status.st_size - at ? size : status.st_size - at);
    /* A write must show in the mapping, and must not undo the stores. */
    if (pick(2))
        show("pwrite", pwrite(fd, "written", 7, pick(status.st_size)));
    if (pick(4) == 0)
        show("msync", msync(mapped, status.st_size, MS_SYNC));
    show_bytes("mapped", mapped, status.st_size);
    munmap(mapped, status.st_size);
}

static void use_locks(int fd)
{
    static const short types[] = {F_RDLCK, F_WRLCK, F_UNLCK};
    static const int kinds[] = {LOCK_SH, LOCK_EX, LOCK_UN};
    struct flock lock = {.l_type = types[pick(3)]};

    lock.l_start = pick(20);
    lock.l_len = pick(10);
    show("lock", fcntl(fd, pick(2) ? F_SETLK : F_OFD_SETLK, &lock));
    show("flock", flock(fd, kinds[pick(3)] | LOCK_NB));
}

static void use_descriptor(int *slot)
{
    int fd = *slot, other = files[pick(COUNT_OF(files))];
    off_t at = (off_t)pick_size(), to = (off_t)pick_size();
    size_t size = pick_bytes();
    struct stat status;

    switch (fd < 0 ? 0 : pick(15)) {
    case 0:
        return reopen(slot);
    case 1:
    case 2:
        return show("write", write(fd, bytes, size));
    case 3:
        return show("pwrite", pwrite(fd, bytes, size, at));
    case 4:
        return show("writev", writev(fd, (struct iovec[]){{bytes, size / 2}, {"tail", 4}}, 2));
    case 5:
        return show_bytes("read", bytes, read(fd, bytes, size));
    case 6:
        return show_bytes("pread", bytes, pread(fd, bytes, size, at));
    case 7:
        return show("lseek", lseek(fd, at % 100, (int)pick(3)));
    case 8:
        return show("ftruncate", ftruncate(fd, at));
    case 9:
        return show("fallocate",
                    fallocate(fd, pick(2) ? 0 : FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at,
                              (off_t)size + 1));
    case 10:
        return use_mapping(fd);
    case 11:
        return show_status("fstat", fstat(fd, &status), &status);
    case 12:
        return show("copy", copy_file_range(fd, &at, other, &to, size, 0));
    case 13:
        return use_locks(fd);
    default:
        return pick(8) ? show("append", fcntl(fd, F_SETFL, pick(2) ? O_APPEND : 0))
                       : show("fsync", fsync(fd));
    }
}

static void list(const char *name)
{
    struct dirent **entries;
    int count = scandir(name, &entries, NULL, alphasort);

    show("list", count);
    for (int i = 0; i < count; i++) {
        printf("  %s\n", entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
}

static void use_name(void)
{
    static const unsigned renames[] = {0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE};
    const char *name = pick_name(), *other = pick_name();
    struct stat status;

    switch (pick(11)) {
    case 0:
    case 1:
        return show("rename", renameat2(AT_FDCWD, name, AT_FDCWD, other, renames[pick(4)]));
    case 2:
    case 3:
        return show("remove", remove(name));
    case 4:
        return show("link", link(name, other));
    case 5:
        return show("symlink", pick(4) ? 0 : symlink(other, name));
    case 6:
        return show("mkdir", mkdir(pick(2) ? "d" : "e", 0777));
    case 7:
        return show("truncate", truncate(name, (off_t)pick_size()));
    case 8:
        return show("chmod", chmod(name, 0700 | pick(0100)));
    case 9:
        return list(pick(2) ? "." : name);
    default:
        return show_status("stat", stat(name, &status), &status);
    }
}

static _Noreturn void watch(void)
{
    for (struct stat status;; usleep(200)) {
        for (size_t i = 0; i < COUNT_OF(names); i++)
            stat(names[i], &status);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;

    pid_t watcher = fork();
    if (watcher == 0)
        watch();
    closefrom(STDERR_FILENO + 1);
    srandom(strtoul(argv[1], NULL, 10));
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        if (pick(4))
            use_descriptor(&files[pick(COUNT_OF(files))]);
        else
            use_name();
    }
    return watcher < 0 || kill(watcher, SIGKILL) < 0 || wait(NULL) < 0;
}
