// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What user space passes, checked one condition at a time. */
#include <linux/err.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/heddle_pt.h"
#include "heddle_args.h"
#include "uapi/heddle_packets.h"

static bool is_whole_pages(u64 size)
{
	return size && IS_ALIGNED(size, HEDDLE_PAGE_SIZE);
}

int heddle_check_bo_create(const struct drm_heddle_bo_create *args)
{
	const u32 managed = DRM_HEDDLE_BO_MANAGED | DRM_HEDDLE_BO_PRIVATE;

	if (args->flags & ~(DRM_HEDDLE_BO_HOST | DRM_HEDDLE_BO_PRIVATE) && args->flags != managed)
		return -EINVAL;

	return is_whole_pages(args->size) ? 0 : -EINVAL;
}

int heddle_check_bo_userptr(const struct drm_heddle_bo_userptr *args)
{
	u64 end;

	if (args->flags & ~DRM_HEDDLE_USERPTR_READ_ONLY)
		return -EINVAL;
	if (!IS_ALIGNED(args->address, HEDDLE_PAGE_SIZE) || !is_whole_pages(args->size))
		return -EINVAL;

	return check_add_overflow(args->address, args->size, &end) ? -EINVAL : 0;
}

int heddle_check_bind_op(const struct drm_heddle_bind_op *op)
{
	if (op->pad || !heddle_pt_range_valid(op->address, op->size))
		return -EINVAL;

	switch (op->op) {
	case DRM_HEDDLE_BIND_MAP:
		if (op->flags & ~(DRM_HEDDLE_BIND_WRITE | DRM_HEDDLE_BIND_EXEC))
			return -EINVAL;

		return IS_ALIGNED(op->offset, HEDDLE_PAGE_SIZE) ? 0 : -EINVAL;
	case DRM_HEDDLE_BIND_UNMAP:
		return op->flags || op->handle || op->offset ? -EINVAL : 0;
	default:
		return -EINVAL;
	}
}

int heddle_check_map_target(const struct drm_heddle_bind_op *op, u64 bo_size, bool read_only)
{
	if (op->offset > bo_size || op->size > bo_size - op->offset)
		return -EINVAL;

	return read_only && (op->flags & DRM_HEDDLE_BIND_WRITE) ? -EACCES : 0;
}

int heddle_check_queue_create(const struct drm_heddle_queue_create *args)
{
	if (args->priority > DRM_HEDDLE_PRIORITY_HIGH || args->pad)
		return -EINVAL;
	if (args->flags & ~(DRM_HEDDLE_QUEUE_LONG_RUNNING | DRM_HEDDLE_QUEUE_SYSTEM_SVM))
		return -EINVAL;

	return args->flags == DRM_HEDDLE_QUEUE_SYSTEM_SVM ? -EINVAL : 0;
}

static int check_commands(u64 commands, u32 size)
{
	if (!size || size > HEDDLE_MAX_JOB_SIZE)
		return -EINVAL;

	return IS_ALIGNED(commands | size, 8) ? 0 : -EINVAL;
}

int heddle_check_submit(const struct drm_heddle_submit *args)
{
	return check_commands(args->commands, args->size);
}

int heddle_check_exec(const struct drm_heddle_exec *args)
{
	if (args->pad || !args->event || args->event > DRM_HEDDLE_MAX_EVENT)
		return -EINVAL;

	return check_commands(args->commands, args->size);
}

/**
 * heddle_copy_array() - brings an array in from user space
 * @array: where it is
 * @element_size: the size of an element as this driver knows it
 * @max_count: the most elements that the ioctl takes
 *
 * Return: the packed elements, for kvfree(); NULL if there are none; or an ERR_PTR().
 */
void *heddle_copy_array(const struct drm_heddle_array *array, size_t element_size, u32 max_count)
{
	const void __user *from = u64_to_user_ptr(array->pointer);
	void *elements;

	if (!array->count)
		return NULL;
	if (array->count > max_count || array->stride > DRM_HEDDLE_MAX_STRIDE)
		return ERR_PTR(-E2BIG);
	if (array->stride < element_size)
		return ERR_PTR(-EINVAL);

	elements = kvmalloc_array(array->count, element_size, GFP_KERNEL);
	if (!elements)
		return ERR_PTR(-ENOMEM);

	for (u32 i = 0; i < array->count; i++) {
		int err = copy_struct_from_user(elements + i * element_size, element_size,
						from + i * array->stride, array->stride);

		if (err) {
			kvfree(elements);
			return ERR_PTR(err);
		}
	}
	return elements;
}
