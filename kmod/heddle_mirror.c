// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * System-wide shared virtual memory: the card follows the process's own pointers.
 *
 * Nothing is pinned. A fault asks HMM for the pages round its address, and writes
 * their entries. Before Linux unmaps, protects, migrates or swaps one of them, it
 * calls an MMU notifier, which clears the entries and flushes the card's MMU. No job
 * has to stop for that: its next access faults again.
 *
 *   fault worker                          whoever changes the process's tables
 *   mmu_interval_read_begin()
 *   hmm_range_fault()                     lock mirror_lock
 *   lock mirror_lock                      mmu_interval_set_seq()
 *   mmu_interval_read_retry()? again      clear entries, flush, unmap for DMA
 *   map for DMA, write entries            unlock
 *   unlock
 *
 * Reclaim calls the notifier, so nothing may allocate under mirror_lock. Each range
 * therefore holds on to its page table, and writes the entries itself. Nor may the
 * notifier wait for an outage, whose start calls it too. The card is stopped then,
 * so entries are only noted as stale, and cleared before it runs again.
 */
#include <drm/drm_drv.h>
#include <linux/dma-mapping.h>
#include <linux/hmm.h>
#include <linux/mmu_notifier.h>
#include <linux/sched/mm.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_recovery.h"
#include "heddle_trace.h"
#include "heddle_vm.h"

#define RANGE_SIZE	HEDDLE_LARGE_PAGE_SIZE
#define RANGE_PAGES	HEDDLE_TABLE_ENTRIES

/* The card snoops the CPU's caches, and the same page may be mapped more than once. */
#define MAP_ATTRS	DMA_ATTR_SKIP_CPU_SYNC

/**
 * struct heddle_range - one last-level table's worth of a process
 * @notifier: watches those addresses
 * @hdev: the card
 * @start: the first address
 * @table: the table's VRAM offset
 * @age_link: under the address space's lock: in heddle_mirror.by_age
 * @link: under mirror_lock, like the rest: in heddle_device.ranges
 * @mapped: the pages that the card has
 * @writable: those that it may write
 * @stale: those that it has lost during an outage, but whose entries remain
 * @bus_addresses: of the mapped ones
 */
struct heddle_range {
	struct mmu_interval_notifier notifier;
	struct heddle_device *hdev;
	u64 start;
	u64 table;
	struct list_head age_link;
	struct list_head link;
	DECLARE_BITMAP(mapped, RANGE_PAGES);
	DECLARE_BITMAP(writable, RANGE_PAGES);
	DECLARE_BITMAP(stale, RANGE_PAGES);
	dma_addr_t bus_addresses[RANGE_PAGES];
};

static unsigned int page_index(const struct heddle_range *range, u64 address)
{
	return PFN_DOWN(clamp(address, range->start, range->start + RANGE_SIZE) - range->start);
}

static enum dma_data_direction direction(const struct heddle_range *range, unsigned int page)
{
	return test_bit(page, range->writable) ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

static void store(struct heddle_range *range, unsigned int page, u64 entry)
{
	heddle_store_entry(range->hdev, range->table + page * sizeof(entry), entry);
}

/* Says whether there were any. The MMU needs a flush then. */
static bool clear_stale_entries(struct heddle_range *range)
{
	bool any = !bitmap_empty(range->stale, RANGE_PAGES);
	unsigned int page;

	for_each_set_bit(page, range->stale, RANGE_PAGES)
		store(range, page, 0);

	bitmap_zero(range->stale, RANGE_PAGES);
	return any;
}

/* Once this returns, the card touches none of the pages from @first to before @end. */
static void unmap_pages(struct heddle_range *range, unsigned int first, unsigned int end)
{
	struct heddle_device *hdev = range->hdev;
	unsigned int page = first;
	int err = 0;

	lockdep_assert_held(&hdev->mirror_lock);

	if (find_next_bit(range->mapped, end, first) == end)
		return;

	for_each_set_bit_from(page, range->mapped, end)
		__set_bit(page, range->stale);

	if (heddle_access_try(hdev)) {
		clear_stale_entries(range);
		err = heddle_flush_mmu(hdev);
		heddle_access_end(hdev);
	}
	/* That stops the card, or at least keeps it from host memory. */
	if (err) {
		guard(mutex)(&hdev->fw_lock);
		heddle_recover(hdev, "an MMU flush did not finish");
	}

	page = first;
	for_each_set_bit_from(page, range->mapped, end)
		dma_unmap_page_attrs(hdev->drm.dev, range->bus_addresses[page], PAGE_SIZE,
				     direction(range, page), MAP_ATTRS);

	bitmap_clear(range->mapped, first, end - first);
	trace_heddle_invalidate(hdev, range->start + PFN_PHYS(first), PFN_PHYS(end - first));
}

static bool invalidate(struct mmu_interval_notifier *notifier,
		       const struct mmu_notifier_range *changed, unsigned long sequence)
{
	struct heddle_range *range = container_of(notifier, struct heddle_range, notifier);

	if (!mmu_notifier_range_blockable(changed))
		return false;

	guard(mutex)(&range->hdev->mirror_lock);

	mmu_interval_set_seq(notifier, sequence);
	unmap_pages(range, page_index(range, changed->start), page_index(range, changed->end));
	return true;
}

static const struct mmu_interval_notifier_ops notifier_ops = {
	.invalidate = invalidate,
};

int heddle_mirrors_catch_up(struct heddle_device *hdev)
{
	struct heddle_range *range;
	bool any = false;

	lockdep_assert_held(&hdev->mirror_lock);

	list_for_each_entry(range, &hdev->ranges, link)
		any |= clear_stale_entries(range);

	return any ? heddle_flush_mmu(hdev) : 0;
}

void heddle_mirrors_unmap(struct heddle_device *hdev)
{
	struct heddle_range *range;

	guard(mutex)(&hdev->mirror_lock);

	list_for_each_entry(range, &hdev->ranges, link)
		unmap_pages(range, 0, RANGE_PAGES);
}

/* Takes it off the card's list, once no entry of it is left. */
static bool try_to_empty(struct heddle_range *range)
{
	guard(mutex)(&range->hdev->mirror_lock);

	unmap_pages(range, 0, RANGE_PAGES);
	if (!bitmap_empty(range->stale, RANGE_PAGES) && !READ_ONCE(range->hdev->error))
		return false;

	list_del(&range->link);
	return true;
}

static void destroy_range(struct heddle_vm *vm, struct heddle_range *range)
{
	while (!try_to_empty(range))
		heddle_wait_online(range->hdev);

	mmu_interval_notifier_remove(&range->notifier);
	heddle_tables_release(&vm->tables, range->start);
	xa_erase(&vm->mirror.ranges, range->start / RANGE_SIZE);
	list_del(&range->age_link);
	vm->mirror.count--;
	kvfree(range);
}

static int hold_table(struct heddle_vm *vm, struct heddle_range *range)
{
	u64 room = 0;
	int err;

	do {
		err = heddle_tables_hold(&vm->tables, range->start, &range->table);
	} while (heddle_tables_retry(&vm->tables, &err, &room));

	return err;
}

static struct heddle_range *create_range(struct heddle_vm *vm, u64 start)
{
	struct heddle_device *hdev = vm->tables.file->hdev;
	struct heddle_mirror *mirror = &vm->mirror;
	struct heddle_range *range;
	int err;

	/* Ranges outlive what was mapped in them, so the oldest makes way. */
	if (mirror->count >= heddle_tables_limit(hdev) / 4)
		destroy_range(vm, list_first_entry(&mirror->by_age, struct heddle_range, age_link));

	range = kvzalloc(sizeof(*range), GFP_KERNEL);
	if (!range)
		return ERR_PTR(-ENOMEM);

	range->hdev = hdev;
	range->start = start;
	err = hold_table(vm, range);
	if (err)
		goto err_free;

	err = xa_insert(&mirror->ranges, start / RANGE_SIZE, range, GFP_KERNEL);
	if (err)
		goto err_release_table;

	err = mmu_interval_notifier_insert(&range->notifier, mirror->mm, start, RANGE_SIZE,
					   &notifier_ops);
	if (err)
		goto err_erase;

	list_add_tail(&range->age_link, &mirror->by_age);
	mirror->count++;
	scoped_guard(mutex, &hdev->mirror_lock)
		list_add(&range->link, &hdev->ranges);
	return range;

err_erase:
	xa_erase(&mirror->ranges, start / RANGE_SIZE);
err_release_table:
	heddle_tables_release(&vm->tables, start);
err_free:
	kvfree(range);
	return ERR_PTR(err);
}

static int map_page(struct heddle_range *range, unsigned int index, unsigned long pfn)
{
	struct device *dev = range->hdev->drm.dev;
	struct page *page = hmm_pfn_to_page(pfn);
	bool writable = pfn & HMM_PFN_WRITE;
	dma_addr_t address;

	__assign_bit(index, range->writable, writable);
	address = dma_map_page_attrs(dev, page, 0, PAGE_SIZE, direction(range, index), MAP_ATTRS);
	if (dma_mapping_error(dev, address))
		return -ENOMEM;

	/*
	 * The card sets no dirty bit. A file's page is dirty whenever it is writable, but
	 * another need not be, as after MADV_FREE, and reclaim would drop what is written.
	 */
	if (writable && (folio_test_anon(page_folio(page)) ||
			 folio_test_swapbacked(page_folio(page))))
		folio_mark_dirty(page_folio(page));

	range->bus_addresses[index] = address;
	__set_bit(index, range->mapped);
	store(range, index, address | HEDDLE_PTE_VALID | HEDDLE_PTE_HOST | HEDDLE_PTE_READ |
			    (writable ? HEDDLE_PTE_WRITE : 0));
	return 0;
}

/* Gives the card what HMM found, or -EBUSY if that is out of date. */
static int map_pages(struct heddle_range *range, const struct hmm_range *found)
{
	unsigned int first = page_index(range, found->start), end = page_index(range, found->end);
	struct heddle_device *hdev = range->hdev;
	int err = 0, cookie;

	guard(mutex)(&hdev->mirror_lock);

	if (mmu_interval_read_retry(&range->notifier, found->notifier_seq))
		return -EBUSY;

	/* Pages that are there already may be there for reading only. */
	if (found->default_flags & HMM_PFN_REQ_WRITE)
		unmap_pages(range, first, end);

	if (!drm_dev_enter(&hdev->drm, &cookie))
		return -ENODEV;

	if (heddle_access_try(hdev)) {
		for (unsigned int page = first; page < end && !err; page++) {
			if (!test_bit(page, range->mapped))
				err = map_page(range, page, found->hmm_pfns[page - first]);
		}
		heddle_access_end(hdev);
	}
	drm_dev_exit(cookie);
	return err;
}

/* Narrows @wanted to the process's one mapping at @address, and faults all of that in. */
static int find_pages(struct mm_struct *mm, struct hmm_range *wanted, u64 address)
{
	struct vm_area_struct *vma;
	int err = -EFAULT;

	wanted->notifier_seq = mmu_interval_read_begin(wanted->notifier);

	mmap_read_lock(mm);
	vma = vma_lookup(mm, address);
	if (vma) {
		wanted->start = max(wanted->start, vma->vm_start);
		wanted->end = min(wanted->end, vma->vm_end);
		err = hmm_range_fault(wanted);
	}
	mmap_read_unlock(mm);
	return err;
}

static int fill(struct heddle_vm *vm, struct heddle_range *range, u64 address, bool write)
{
	struct hmm_range wanted = {
		.notifier = &range->notifier,
		.start = range->start,
		.end = range->start + RANGE_SIZE,
		.hmm_pfns = kvmalloc_array(RANGE_PAGES, sizeof(*wanted.hmm_pfns), GFP_KERNEL),
		.default_flags = HMM_PFN_REQ_FAULT | (write ? HMM_PFN_REQ_WRITE : 0),
	};
	unsigned long deadline = jiffies + msecs_to_jiffies(HMM_RANGE_DEFAULT_TIMEOUT);
	struct drm_gpuva *va;
	int err;

	if (!wanted.hmm_pfns)
		return -ENOMEM;

	/* Entries of bound buffers are not the mirror's to write. */
	drm_gpuvm_for_each_va_range(va, &vm->base, range->start, range->start + RANGE_SIZE) {
		if (va->va.addr < address)
			wanted.start = va->va.addr + va->va.range;
		else
			wanted.end = min_t(u64, wanted.end, va->va.addr);
	}

	do {
		err = find_pages(vm->mirror.mm, &wanted, address) ?: map_pages(range, &wanted);
		/* A neighbour may be at fault, such as a page past the end of a file. */
		if (err && err != -EBUSY && wanted.end - wanted.start > PAGE_SIZE) {
			wanted.start = ALIGN_DOWN(address, PAGE_SIZE);
			wanted.end = wanted.start + PAGE_SIZE;
			err = -EBUSY;
		}
	} while (err == -EBUSY && time_before(jiffies, deadline));

	kvfree(wanted.hmm_pfns);
	/* If the process keeps changing these pages, the job may as well fault again. */
	return err == -EBUSY ? 0 : err;
}

/* Returns 0 if the access should be tried again. */
int heddle_mirror_repair(struct heddle_vm *vm, u64 address, bool write)
{
	struct heddle_mirror *mirror = &vm->mirror;
	struct heddle_range *range;
	int err;

	lockdep_assert_held(&vm->lock);

	if (address < HEDDLE_VA_SHARED_START || address >= HEDDLE_VA_SHARED_END ||
	    !mmget_not_zero(mirror->mm))
		return -EFAULT;

	range = xa_load(&mirror->ranges, address / RANGE_SIZE) ?:
		create_range(vm, ALIGN_DOWN(address, RANGE_SIZE));
	err = PTR_ERR_OR_ZERO(range);
	if (!err) {
		list_move_tail(&range->age_link, &mirror->by_age);
		err = fill(vm, range, address, write);
		if (err && bitmap_empty(range->mapped, RANGE_PAGES))
			destroy_range(vm, range);
	}

	/* Ending a process's memory unmaps buffers and closes files, which is no work for here. */
	mmput_async(mirror->mm);
	return err;
}

/* Gives up the tables of a range in which a bind is about to write. */
void heddle_mirror_forget(struct heddle_vm *vm, u64 address, u64 size)
{
	struct heddle_range *range;
	unsigned long index;

	xa_for_each_range(&vm->mirror.ranges, index, range, address / RANGE_SIZE,
			  (address + size - 1) / RANGE_SIZE)
		destroy_range(vm, range);
}

int heddle_mirror_attach(struct heddle_vm *vm)
{
	guard(mutex)(&vm->lock);

	if (!vm->mirror.mm) {
		WRITE_ONCE(vm->mirror.mm, current->mm);
		mmgrab(current->mm);
	}
	return heddle_mirror_is_foreign(vm) ? -EACCES : 0;
}

bool heddle_mirror_is_foreign(struct heddle_vm *vm)
{
	struct mm_struct *mm = READ_ONCE(vm->mirror.mm);

	return mm && mm != current->mm;
}

void heddle_mirror_init(struct heddle_mirror *mirror)
{
	xa_init(&mirror->ranges);
	INIT_LIST_HEAD(&mirror->by_age);
}

void heddle_mirror_fini(struct heddle_vm *vm)
{
	heddle_mirror_forget(vm, 0, HEDDLE_VA_SHARED_END);
	if (vm->mirror.mm)
		mmdrop(vm->mirror.mm);
}
