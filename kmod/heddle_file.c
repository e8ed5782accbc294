// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of an open file. */
#include <drm/drm_file.h>
#include <linux/pm_runtime.h>

#include "heddle_device.h"
#include "heddle_exec.h"
#include "heddle_file.h"
#include "heddle_pager.h"
#include "heddle_preempt.h"
#include "heddle_queue.h"
#include "heddle_vm.h"

/* A file keeps the card awake, since its CPU mappings reach VRAM with no call to the driver. */
int heddle_file_open(struct drm_device *drm, struct drm_file *file)
{
	struct heddle_file *hfile;
	int err = -ENOMEM;

	hfile = kzalloc(sizeof(*hfile), GFP_KERNEL_ACCOUNT);
	if (!hfile)
		return -ENOMEM;

	hfile->hdev = to_heddle_device(drm);
	hfile->tenant = heddle_tenant_create(file->client_id);
	if (!hfile->tenant)
		goto err_free;

	err = pm_runtime_resume_and_get(drm->dev);
	if (err)
		goto err_put_tenant;

	hfile->vm = heddle_vm_create(hfile);
	if (IS_ERR(hfile->vm)) {
		err = PTR_ERR(hfile->vm);
		goto err_let_card_sleep;
	}

	hfile->pid = task_tgid_nr(current);
	get_task_comm(hfile->process, current->group_leader);
	mutex_init(&hfile->lock);
	xa_init_flags(&hfile->queues, XA_FLAGS_ALLOC1);
	xa_init_flags(&hfile->events, XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&hfile->long_running);
	heddle_preempt_init(hfile);
	heddle_pager_init(hfile);
	file->driver_priv = hfile;
	return 0;

err_let_card_sleep:
	heddle_let_card_sleep(hfile->hdev);
err_put_tenant:
	heddle_tenant_put(hfile->tenant);
err_free:
	kfree(hfile);
	return err;
}

/* The core has closed the handles by now, but mappings still keep their buffers alive. */
void heddle_file_close(struct drm_device *drm, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;
	struct heddle_exec_job *job;
	struct heddle_queue *queue;
	unsigned long id;

	xa_for_each(&hfile->queues, id, queue)
		heddle_queue_destroy(queue);
	xa_for_each(&hfile->events, id, job)
		heddle_exec_job_put(job);

	/* In this order: the pager may be waiting for a preemption, or arming a new fence. */
	heddle_pager_fini(hfile);
	heddle_preempt_fini(hfile);
	heddle_vm_destroy(hfile->vm);

	xa_destroy(&hfile->events);
	xa_destroy(&hfile->queues);
	mutex_destroy(&hfile->lock);
	heddle_tenant_put(hfile->tenant);
	heddle_let_card_sleep(hfile->hdev);
	kfree(hfile);
}
