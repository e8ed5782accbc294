// SPDX-License-Identifier: MIT
struct node {
    global struct node *next;
    int value;
};

/* Work-items share out the lists, and follow the very pointers that the host stored. */
kernel void reverse(global struct node *global *heads, global atomic_int *total)
{
    global struct node *node = heads[get_global_id(0)], *reversed = NULL;
    int sum = 0;

    while (node) {
        global struct node *next = node->next;

        sum += node->value;
        node->next = reversed;
        reversed = node;
        node = next;
    }
    heads[get_global_id(0)] = reversed;
    atomic_fetch_add_explicit(total, sum, memory_order_relaxed, memory_scope_all_devices);
}
