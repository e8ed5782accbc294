// SPDX-License-Identifier: MIT
/* The file server, spoken to as by a guest whose kernel obeys no rule. */
#include "qemu-device/guest/protocol/channel.h"
#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"
#include "tests/support/check_main.h"
#include "uapi/heddle_files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define DESCRIPTOR_LIMIT 100

static char top[] = "/tmp/heddle-test.XXXXXX";
static int device;
static uint64_t writable, closed, secret;

static union {
    struct fuse_entry_out entry;
    struct fuse_attr_out status;
    struct fuse_open_out open;
    char bytes[4096];
} reply;

static void shell(const char *command)
{
    /* NOLINTNEXTLINE(bugprone-command-processor): the commands are this file's own */
    ck_assert_int_eq(system(command), 0);
}

/* Returns the reply's size, or a negative errno. */
static int call(uint32_t opcode, uint64_t node, const void *arguments, size_t size)
{
    struct fuse_in_header header = {
        sizeof(header) + size, opcode, 1, node, geteuid(), getegid(), .pid = 2};
    struct heddle_files_message message = {1, header.len,
                                           sizeof(struct fuse_out_header) + sizeof(reply)};
    struct iovec parts[] = {
        {&message, sizeof(message)}, {&header, sizeof(header)}, {(void *)arguments, size}};
    struct fuse_out_header answer;

    ck_assert_int_gt(sendmsg(device, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0), 0);
    do
        ck_assert_int_eq(recv(device, &message, sizeof(message), MSG_WAITALL), sizeof(message));
    while (!message.size);
    ck_assert_int_eq(recv(device, &answer, sizeof(answer), MSG_WAITALL), sizeof(answer));
    size = answer.len - sizeof(answer);
    ck_assert_uint_le(size, sizeof(reply));
    if (size)
        ck_assert_int_eq(recv(device, &reply, size, MSG_WAITALL), size);
    return answer.error ?: (int)size;
}

/* The same, with up to two strings after the structure. */
static int call_named(uint32_t opcode, uint64_t node, const void *arguments, size_t size,
                      const char *first, const char *second)
{
    struct buffer bytes = {0};

    buffer_append(&bytes, arguments, size);
    buffer_append_string(&bytes, first);
    if (second)
        buffer_append_string(&bytes, second);
    int result = call(opcode, node, bytes.data, bytes.size);
    buffer_free(&bytes);
    return result;
}

static int look_up(uint64_t folder, const char *name)
{
    int result = call_named(FUSE_LOOKUP, folder, "", 0, name, NULL);

    return result < 0 ? result : reply.entry.nodeid ? 0 : -ENOENT;
}

static uint64_t find(uint64_t node, const char *path)
{
    char *copy = format("%s", path), *rest = copy;

    for (const char *name; (name = strsep(&rest, "/"));) {
        if (*name) {
            ck_assert_int_eq(look_up(node, name), 0);
            node = reply.entry.nodeid;
        }
    }
    free(copy);
    return node;
}

static int open_node(uint64_t node, uint32_t flags)
{
    return call(FUSE_OPEN, node, &(struct fuse_open_in){.flags = flags},
                sizeof(struct fuse_open_in));
}

static int set(uint64_t node, uint32_t what)
{
    struct fuse_setattr_in change = {.valid = what, .mode = 0777};

    return call(FUSE_SETATTR, node, &change, sizeof(change));
}

static int create(uint64_t folder, const char *name)
{
    struct fuse_create_in how = {.flags = O_WRONLY | O_TRUNC, .mode = 0644};

    return call_named(FUSE_CREATE, folder, &how, sizeof(how), name, NULL);
}

static int move(uint64_t from, const char *name, uint64_t to, const char *new_name)
{
    return call_named(FUSE_RENAME, from, &to, sizeof(to), name, new_name);
}

static void add_folder(struct buffer *plan, const char *key, const char *name)
{
    char *path = format("%s/%s", top, name);

    plan_add(plan, key, path);
    free(path);
}

static void start_server(void)
{
    struct buffer plan = {0};
    int ends[FILES_FD_COUNT][2];

    add_folder(&plan, PLAN_WRITABLE, "open");
    add_folder(&plan, PLAN_READ_ONLY, "open/link/builds");
    int plan_file = buffer_to_file(&plan);
    buffer_free(&plan);
    for (int fd = FILES_DEVICE_FD; fd < FILES_FD_COUNT; fd++)
        ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends[fd]), 0);
    device = ends[FILES_DEVICE_FD][0];
    if (fork() != 0)
        return;

    dup2(plan_file, FILES_PLAN_FD);
    for (int fd = FILES_DEVICE_FD; fd < FILES_FD_COUNT; fd++)
        ends[fd][1] = fcntl(ends[fd][1], F_DUPFD_CLOEXEC, FILES_FD_COUNT);
    for (int fd = FILES_DEVICE_FD; fd < FILES_FD_COUNT; fd++)
        dup2(ends[fd][1], fd);
    closefrom(FILES_FD_COUNT);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTOR_LIMIT, DESCRIPTOR_LIMIT});
    execl(format("%s/lib/heddle/heddle-files", getenv("HEDDLE_STAGE")), "heddle-files", NULL);
    _exit(EXIT_FAILURE);
}

static void set_up(void)
{
    ck_assert_ptr_nonnull(mkdtemp(top));
    ck_assert_int_eq(chdir(top), 0);
    shell("mkdir -p closed open/cache/builds && echo kept >closed/secret && chmod 644 "
          "closed/secret &&"
          "ln -s cache open/link && ln -s \"$PWD/closed\" open/out &&"
          "ln -s \"$PWD/closed/secret\" open/bait && mkfifo open/pipe");
    start_server();

    uint64_t folder = find(FUSE_ROOT_ID, top);
    writable = find(folder, "open");
    closed = find(folder, "closed");
    secret = find(closed, "secret");
}

/* Whatever a test has tried, the read-only folder is as it was. */
static void tear_down(void)
{
    shell("test \"$(ls closed) $(cat closed/secret) $(stat -c '%a %h' closed/secret)\" = 'secret "
          "kept 644 1' &&"
          "test $(stat -c %Y closed/secret) != 0");
    shell("rm -r \"$PWD\"");
}

START_TEST(a_read_only_folder_refuses_each_change)
{
    struct fuse_mkdir_in folder = {0};

    ck_assert_int_eq(open_node(secret, O_WRONLY), -EROFS);
    ck_assert_int_eq(open_node(secret, O_RDONLY | O_TRUNC), -EROFS);
    ck_assert_int_eq(set(secret, FATTR_SIZE), -EROFS);
    ck_assert_int_eq(set(secret, FATTR_MODE), -EROFS);
    ck_assert_int_eq(create(closed, "new"), -EROFS);
    ck_assert_int_eq(call_named(FUSE_MKDIR, closed, &folder, sizeof(folder), "new", NULL), -EROFS);
    ck_assert_int_eq(call_named(FUSE_UNLINK, closed, "", 0, "secret", NULL), -EROFS);
    ck_assert_int_eq(call_named(FUSE_REMOVEXATTR, secret, "", 0, "user.a", NULL), -EROFS);
    ck_assert_int_eq(move(closed, "secret", writable, "taken"), -EROFS);
    ck_assert_int_eq(move(writable, "bait", closed, "secret"), -EROFS);
    ck_assert_int_eq(call_named(FUSE_LINK, writable, &secret, sizeof(secret), "taken", NULL),
                     -EXDEV);
}
END_TEST

START_TEST(a_handle_for_reading_writes_nothing)
{
    ck_assert_int_gt(open_node(secret, O_RDONLY), 0);

    struct fuse_write_in write = {.fh = reply.open.fh, .size = 2};
    struct fuse_fallocate_in punch = {
        .fh = write.fh, .length = 9, .mode = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE};
    ck_assert_int_eq(call_named(FUSE_WRITE, secret, &write, sizeof(write), "x", NULL), -EBADF);
    ck_assert_int_eq(call(FUSE_FALLOCATE, secret, &punch, sizeof(punch)), -EBADF);
}
END_TEST

START_TEST(no_name_or_link_leads_out)
{
    uint64_t bait = find(writable, "bait"), out = find(writable, "out");

    ck_assert_int_eq(look_up(writable, ".."), -EINVAL);
    ck_assert_int_eq(create(writable, "../closed/new"), -EINVAL);
    ck_assert_int_eq(create(writable, "out/new"), -EINVAL);
    ck_assert_int_eq(create(out, "new"), -ENOTDIR);
    ck_assert_int_eq(create(writable, "bait"), -ESTALE);
    ck_assert_int_eq(open_node(bait, O_WRONLY | O_TRUNC), -EACCES);
    ck_assert_int_eq(open_node(find(writable, "pipe"), O_RDONLY), -EACCES);
    /* These may change the link itself. */
    set(bait, FATTR_SIZE);
    set(bait, FATTR_MODE);
    set(bait, FATTR_MTIME);
    ck_assert_int_gt(call_named(FUSE_LINK, writable, &bait, sizeof(bait), "twin", NULL), 0);
    ck_assert(S_ISLNK(reply.entry.attr.mode));
}
END_TEST

START_TEST(a_protected_folder_cannot_be_changed_or_swapped)
{
    uint64_t cache = find(writable, "cache");

    ck_assert_int_gt(create(cache, "allowed"), 0);
    ck_assert_int_eq(create(find(cache, "builds"), "new"), -EROFS);
    ck_assert_int_eq(call_named(FUSE_RMDIR, cache, "", 0, "builds", NULL), -EBUSY);
    ck_assert_int_eq(move(writable, "cache", writable, "aside"), -EBUSY);
    ck_assert_int_eq(move(writable, "out", writable, "link"), -EBUSY);
}
END_TEST

START_TEST(the_hosts_kernel_is_out_of_sight)
{
    ck_assert_int_eq(look_up(find(FUSE_ROOT_ID, "proc"), "self"), -ENOENT);
    ck_assert_int_eq(look_up(find(FUSE_ROOT_ID, "dev"), "null"), -ENOENT);
    ck_assert_int_eq(look_up(find(FUSE_ROOT_ID, "sys"), "kernel"), -ENOENT);
}
END_TEST

START_TEST(there_may_be_more_nodes_than_descriptors)
{
    uint64_t nodes[3 * DESCRIPTOR_LIMIT];
    struct fuse_getattr_in query = {0};

    shell("mkdir -p open/x/y && cd open/x/y && for i in $(seq 0 299); do printf %${i}s >$i; done");
    uint64_t folder = find(writable, "x/y");
    for (unsigned i = 0; i < 3 * DESCRIPTOR_LIMIT; i++) {
        char name[16];
        snprintf(name, sizeof(name), "%u", i);
        nodes[i] = find(folder, name);
        if (i == 1)
            ck_assert_int_gt(open_node(nodes[i], O_RDONLY), 0);
    }
    ck_assert_int_eq(move(writable, "x", writable, "z"), 0);
    shell("cd open/z/y && mv 1 open && ln 7 1 && mv 2 closed && ln 7 2");
    for (unsigned i = 0; i < 3 * DESCRIPTOR_LIMIT; i++) {
        int result = call(FUSE_GETATTR, nodes[i], &query, sizeof(query));
        /* One that is lost is never taken for another. */
        ck_assert_int_eq(result < 0 ? result : (int)reply.status.attr.size,
                         i == 2 ? -ESTALE : (int)i);
    }
}
END_TEST

START_TEST(random_requests_get_answers)
{
    const uint64_t nodes[] = {closed, secret, find(writable, "bait"), find(writable, "out"),
                              0,      999};
    const uint64_t words[] = {0,    0,      1,      2,    8,          'x',
                              0644, closed, secret, 4096, UINT64_MAX, INT64_MAX};
    uint64_t arguments[16];

    srandom(1);
    for (int i = 0; i < 20000; i++) {
        uint32_t opcode = random() % 56;

        for (size_t word = 0; word < 16; word++)
            arguments[word] = words[random() % (sizeof(words) / sizeof(words[0]))];
        /* One would flush the host's disks, and locks may wait for an init. */
        if (opcode != FUSE_SYNCFS && opcode != FUSE_SETLK && opcode != FUSE_SETLKW)
            call(opcode, nodes[random() % 6], arguments, random() % sizeof(arguments));
    }
    ck_assert_int_eq(look_up(closed, "secret"), 0);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("file server");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, a_read_only_folder_refuses_each_change);
    tcase_add_test(tests, a_handle_for_reading_writes_nothing);
    tcase_add_test(tests, no_name_or_link_leads_out);
    tcase_add_test(tests, a_protected_folder_cannot_be_changed_or_swapped);
    tcase_add_test(tests, the_hosts_kernel_is_out_of_sight);
    tcase_add_test(tests, there_may_be_more_nodes_than_descriptors);
    tcase_add_test(tests, random_requests_get_answers);
    Suite *suite = suite_create("file server");
    suite_add_tcase(suite, tests);
    return suite;
}
