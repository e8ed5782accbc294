// SPDX-License-Identifier: MIT
/* Both ends of a stream in one process: input pipe -> source -> socket -> sink -> output pipe. */
#include "qemu-device/guest/protocol/stream.h"
#include "tests/support/check_main.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct side {
    struct channel channel;
    struct stream stream;
};

static struct side source, sink;
static int input[2], output[2];

static void connect_sides(void)
{
    int sockets[2];
    signal(SIGPIPE, SIG_IGN);
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    ck_assert_int_eq(pipe2(input, O_NONBLOCK), 0);
    ck_assert_int_eq(pipe2(output, O_NONBLOCK), 0);
    source.channel.fd = sockets[0];
    sink.channel.fd = sockets[1];
    stream_init(&source.stream, &source.channel, 1, STREAM_SOURCE, input[0]);
    stream_init(&sink.stream, &sink.channel, 1, STREAM_SINK, output[1]);
}

/* Returns whether this side had anything to do. */
static bool step(struct side *side)
{
    struct pollfd waits[] = {stream_pollfd(&side->stream), channel_pollfd(&side->channel)};
    int ready = poll(waits, 2, 0);
    if (waits[0].revents)
        stream_transfer(&side->stream);
    ck_assert(channel_transfer(&side->channel, waits[1].revents));
    struct frame frame;
    while (channel_receive(&side->channel, &frame) == RECEIVED_FRAME)
        ck_assert(stream_accept(&side->stream, &frame));
    return ready > 0;
}

static void settle(void)
{
    while (step(&source) || step(&sink))
        continue;
}

START_TEST(every_byte_arrives_in_order_before_the_end)
{
    static unsigned char sent[4 * STREAM_WINDOW + 1], received[sizeof(sent)];
    for (size_t i = 0; i < sizeof(sent); i++)
        sent[i] = i % 251;

    size_t written = 0, taken = 0;
    while (taken < sizeof(sent)) {
        ssize_t count =
            written < sizeof(sent) ? write(input[1], sent + written, sizeof(sent) - written) : 0;
        written += count > 0 ? count : 0;
        if (count > 0 && written == sizeof(sent))
            close(input[1]);
        settle();
        count = read(output[0], received + taken, 10007);
        ck_assert_int_gt(count, 0);
        taken += count;
    }
    ck_assert_int_eq(memcmp(sent, received, sizeof(sent)), 0);
    ck_assert(source.stream.finished && sink.stream.finished);
}
END_TEST

START_TEST(a_reader_that_stalls_holds_up_the_writer)
{
    static const char block[4096];
    while (write(input[1], block, sizeof(block)) > 0) {
        settle();
        ck_assert_uint_le(source.stream.total - sink.stream.total, STREAM_WINDOW);
    }
    ck_assert_uint_eq(sink.stream.pending.size, STREAM_WINDOW);
}
END_TEST

START_TEST(a_reader_that_leaves_stops_the_source)
{
    close(output[0]);
    ck_assert_int_eq(write(input[1], "x", 1), 1);
    settle();
    ck_assert_int_eq(sink.stream.error, EPIPE);
    ck_assert(source.stream.finished);
}
END_TEST

START_TEST(draining_ends_a_stream_that_is_still_open)
{
    ck_assert_int_eq(write(input[1], "last", 4), 4);
    source.stream.draining = true;
    stream_transfer(&source.stream);
    stream_transfer(&source.stream);
    settle();
    ck_assert(sink.stream.finished);
    ck_assert_uint_eq(sink.stream.total, 4);
}
END_TEST

START_TEST(frames_beyond_the_window_are_refused)
{
    struct frame data = {.header = {.type = FRAME_DATA, .size = STREAM_WINDOW + 1}};
    struct frame credit = {.header = {.type = FRAME_CREDIT, .value = 1}};
    ck_assert(!stream_accept(&sink.stream, &data));
    ck_assert(!stream_accept(&sink.stream, &credit));
    ck_assert(!stream_accept(&source.stream, &credit));
}
END_TEST

START_TEST(an_impossible_header_is_garbage)
{
    const struct frame_header headers[] = {{.size = FRAME_MAX_PAYLOAD + 1},
                                           {.stream = STREAM_COUNT}};
    struct frame frame;
    buffer_append(&sink.channel.incoming, &headers[_i], sizeof(headers[_i]));
    ck_assert_int_eq(channel_receive(&sink.channel, &frame), RECEIVED_GARBAGE);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("stream");
    tcase_add_checked_fixture(tests, connect_sides, NULL);
    tcase_add_test(tests, every_byte_arrives_in_order_before_the_end);
    tcase_add_test(tests, a_reader_that_stalls_holds_up_the_writer);
    tcase_add_test(tests, a_reader_that_leaves_stops_the_source);
    tcase_add_test(tests, draining_ends_a_stream_that_is_still_open);
    tcase_add_test(tests, frames_beyond_the_window_are_refused);
    tcase_add_loop_test(tests, an_impossible_header_is_garbage, 0, 2);
    Suite *suite = suite_create("stream");
    suite_add_tcase(suite, tests);
    return suite;
}
