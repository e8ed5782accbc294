// SPDX-License-Identifier: MIT
/* Linked lists in shared virtual memory: the host builds them, and a kernel reverses them. */
#include "example.h"

#include <stdatomic.h>

enum {
    LISTS = 64,
    LENGTH = 100
};

struct node {
    struct node *next;
    cl_int value;
};

static void *allocate(const struct example *example, cl_svm_mem_flags flags, size_t size)
{
    void *memory = clSVMAlloc(example->context, flags, size, 0);

    check_status(memory ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "clSVMAlloc");
    return memory;
}

static size_t count_wrong(const struct node *node, int list)
{
    size_t wrong = 0;
    int place = 0;

    for (; node && place < LENGTH; node = node->next)
        wrong += node->value != place++ * LISTS + list;
    return wrong + (node || place < LENGTH);
}

int main(void)
{
    struct example example = example_open(0);
    cl_kernel kernel =
        example_kernel(example_build(&example, "shared_list.cl", "-cl-std=CL3.0"), "reverse");
    const int count = LISTS * LENGTH;
    const size_t size = count * sizeof(struct node);

    /* Coarse-grained memory lies on the card, and the host must map it. Fine-grained it need not.
     */
    struct node *nodes = allocate(&example, 0, size);
    struct node **heads = (struct node **)allocate(&example, CL_MEM_SVM_FINE_GRAIN_BUFFER,
                                                   sizeof(struct node *[LISTS]));
    atomic_int *total =
        allocate(&example, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof(*total));

    CHECK(clEnqueueSVMMap(example.queue, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, nodes, size, 0,
                          NULL, NULL));
    for (int i = 0; i < count; i++) {
        nodes[i] = (struct node){i < LISTS ? NULL : heads[i % LISTS], i};
        heads[i % LISTS] = &nodes[i];
    }
    CHECK(clEnqueueSVMUnmap(example.queue, nodes, 0, NULL, NULL));
    atomic_init(total, 0);

    CHECK(clSetKernelArgSVMPointer(kernel, 0, (void *)heads));
    CHECK(clSetKernelArgSVMPointer(kernel, 1, total));
    /* No argument leads straight to the nodes, so the runtime has to be told of them. */
    CHECK(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), (void *)&nodes));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 1, NULL, &(size_t){LISTS}, NULL, 0, NULL,
                                 NULL));

    CHECK(clEnqueueSVMMap(example.queue, CL_TRUE, CL_MAP_READ, nodes, size, 0, NULL, NULL));
    size_t wrong = atomic_load(total) != count * (count - 1) / 2;
    for (int list = 0; list < LISTS; list++)
        wrong += count_wrong(heads[list], list);
    CHECK(clEnqueueSVMUnmap(example.queue, nodes, 0, NULL, NULL));

    CHECK(clEnqueueSVMFree(example.queue, 3, (void *[]){nodes, (void *)heads, total}, NULL, NULL, 0,
                           NULL, NULL));
    CHECK(clFinish(example.queue));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "linked lists in shared virtual memory", wrong);
}
