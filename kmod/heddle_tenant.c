// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/slab.h>

#include "heddle_device.h"
#include "heddle_tenant.h"

struct heddle_tenant *heddle_tenant_create(u64 client_id)
{
	struct heddle_tenant *tenant = kzalloc(sizeof(*tenant), GFP_KERNEL_ACCOUNT);

	if (tenant) {
		kref_init(&tenant->ref);
		tenant->client_id = client_id;
	}
	return tenant;
}

struct heddle_tenant *heddle_tenant_get(struct heddle_tenant *tenant)
{
	kref_get(&tenant->ref);
	return tenant;
}

static void release(struct kref *ref)
{
	kfree(container_of(ref, struct heddle_tenant, ref));
}

void heddle_tenant_put(struct heddle_tenant *tenant)
{
	kref_put(&tenant->ref, release);
}

void heddle_count(struct heddle_device *hdev, struct heddle_tenant *tenant,
		  enum heddle_counter counter, u64 amount)
{
	atomic64_add(amount, &tenant->counters[counter]);
	atomic64_add(amount, &hdev->counters[counter]);
}
