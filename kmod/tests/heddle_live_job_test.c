// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Jobs and their recovery, on a real card. */
#include <linux/pci.h>
#include <linux/uaccess.h>

#include "heddle_live.h"
#include "kmod/heddle_access.h"
#include "kmod/heddle_sched.h"

static u32 fill_nothing_much(struct kunit *test, u32 queue, u32 wait)
{
	const struct live_buffer *packets = &live(test)->packets;

	return live_fill(test, queue, wait, packets->address + packets->size - 4, 4, 0);
}

static void a_failure_cancels_only_its_dependents(struct kunit *test)
{
	u32 queue = live(test)->queue, other = live_queue(test);
	u32 failed = live_fill(test, queue, 0, LIVE_FREE_ADDRESS, 4, 0);
	u32 sibling = fill_nothing_much(test, queue, failed);
	u32 cousin = fill_nothing_much(test, other, sibling);
	u32 stranger = fill_nothing_much(test, other, 0);

	KUNIT_EXPECT_EQ(test, live_result(test, failed), -EFAULT);
	KUNIT_EXPECT_EQ(test, live_result(test, sibling), -ECANCELED);
	KUNIT_EXPECT_EQ(test, live_result(test, cousin), -ECANCELED);
	KUNIT_EXPECT_EQ(test, live_result(test, stranger), 0);
}

static void destroy_queue(struct kunit *test, u32 queue)
{
	struct drm_heddle_queue_destroy args = { .queue = queue };

	KUNIT_EXPECT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_QUEUE_DESTROY, &args), 0);
	KUNIT_EXPECT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_QUEUE_DESTROY, &args), -ENOENT);
}

static void destroying_a_queue_cancels_its_jobs(struct kunit *test)
{
	u32 running = live_queue(test), waiting = live_queue(test);
	u32 endless = live_spin(test, running);
	u32 blocked = fill_nothing_much(test, waiting, endless);

	destroy_queue(test, waiting);
	KUNIT_EXPECT_EQ(test, live_result(test, blocked), -ECANCELED);
	destroy_queue(test, running);
	KUNIT_EXPECT_EQ(test, live_result(test, endless), -ECANCELED);
}

static void the_scheduler_aborts_a_job_past_its_deadline(struct kunit *test)
{
	struct heddle_recoveries before = live(test)->hdev->recoveries;
	unsigned int timeout_ms = xchg(&heddle_shared_timeout_ms, 100);
	u32 queue = live_queue(test), endless, blocked;

	WRITE_ONCE(heddle_shared_timeout_ms, timeout_ms);
	endless = live_spin(test, queue);
	blocked = fill_nothing_much(test, live(test)->queue, endless);
	KUNIT_EXPECT_EQ(test, live_result(test, blocked), -ECANCELED);
	KUNIT_EXPECT_EQ(test, live_result(test, endless), -ETIMEDOUT);

	live_expect_working(test);
	KUNIT_EXPECT_EQ(test, live(test)->hdev->recoveries.aborts, before.aborts + 1);
	KUNIT_EXPECT_EQ(test, live(test)->hdev->recoveries.reloads, before.reloads);
}

/* A later job of another queue has ended, so this one has reached its ring. */
static u32 start_spinning(struct kunit *test)
{
	u32 job = live_spin(test, live_queue(test));

	live_expect_working(test);
	return job;
}

static void expect_survival(struct kunit *test, void (*disturb)(struct kunit *test))
{
	struct live_buffer buffer = live_buffer(test, PAGE_SIZE, 0);
	u32 job = start_spinning(test);

	KUNIT_ASSERT_EQ(test, put_user(7, buffer.words), 0);
	disturb(test);
	KUNIT_EXPECT_EQ(test, live_result(test, job), -EIO);
	KUNIT_EXPECT_EQ(test, live_word(test, buffer.words), 7);
	live_expect_working(test);
}

static struct pci_dev *live_pdev(struct kunit *test)
{
	return to_pci_dev(live(test)->hdev->drm.dev);
}

static void stop_firmware(struct kunit *test)
{
	heddle_write(live(test)->hdev, HEDDLE_REG_CP_CONTROL, HEDDLE_CP_STOP);
}

static void stopped_firmware_is_reloaded(struct kunit *test)
{
	expect_survival(test, stop_firmware);
}

/* Firmware that cannot reach a ring refuses its queue, however often it is reloaded. */
static void stop_firmware_and_dma(struct kunit *test)
{
	pci_clear_master(live_pdev(test));
	stop_firmware(test);
}

static void a_failed_reload_leads_to_a_reset(struct kunit *test)
{
	unsigned int resets = live(test)->hdev->recoveries.resets;

	expect_survival(test, stop_firmware_and_dma);
	KUNIT_EXPECT_EQ(test, live(test)->hdev->recoveries.resets, resets + 1);
}

static void report_bus_error(struct kunit *test)
{
	struct pci_dev *pdev = live_pdev(test);
	const struct pci_error_handlers *handlers = pdev->driver->err_handler;

	KUNIT_EXPECT_TRUE(test, handlers->error_detected(pdev, pci_channel_io_frozen) ==
				PCI_ERS_RESULT_NEED_RESET);
	KUNIT_EXPECT_EQ(test, pcie_flr(pdev), 0);
	KUNIT_EXPECT_TRUE(test, handlers->slot_reset(pdev) == PCI_ERS_RESULT_RECOVERED);
	handlers->resume(pdev);
}

static void a_bus_error_is_survived(struct kunit *test)
{
	expect_survival(test, report_bus_error);
}

static void expect_in_debugfs(struct kunit *test, const char *name, const char *wanted)
{
	const char *text;
	char path[80];

	snprintf(path, sizeof(path), "/sys/kernel/debug/accel/%s/%s", live(test)->hdev->drm.unique,
		 name);
	text = live_read_file(test, path);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(text, wanted), "no '%s' in:\n%s", wanted, text);
}

static void debugfs_shows_the_client(struct kunit *test)
{
	live_buffer(test, SZ_8M, 0);

	expect_in_debugfs(test, "usage", "state:\trunning\n");
	expect_in_debugfs(test, "usage", "drm-total-vram:\t8 MiB\n");
	expect_in_debugfs(test, "usage", "drm-total-memory:\t128 KiB\n");
	expect_in_debugfs(test, "queues", current->comm);
	expect_in_debugfs(test, "buffers", "8388608 vram     vram\n");
	expect_in_debugfs(test, "mappings", "0xffff800000200000 | 0x0000000000800000");
}

static struct kunit_case job_cases[] = {
	KUNIT_CASE(a_failure_cancels_only_its_dependents),
	KUNIT_CASE(destroying_a_queue_cancels_its_jobs),
	KUNIT_CASE_SLOW(the_scheduler_aborts_a_job_past_its_deadline),
	KUNIT_CASE_SLOW(stopped_firmware_is_reloaded),
	KUNIT_CASE_SLOW(a_failed_reload_leads_to_a_reset),
	KUNIT_CASE_SLOW(a_bus_error_is_survived),
	KUNIT_CASE(debugfs_shows_the_client),
	{}
};

static struct kunit_suite job_suite = {
	.name = "heddle_live_job",
	.init = live_init,
	.exit = live_exit,
	.test_cases = job_cases,
};

kunit_test_suite(job_suite);
