// SPDX-License-Identifier: MIT
#include "libruntime/commands/command.h"

#include "libruntime/programs/module.h"
#include "libruntime/support/numbers.h"
#include "libruntime/tools/log.h"
#include "libruntime/tools/written.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PACKET_OFFSET sizeof(struct heddle_record)

cl_int request_check(const struct request *request)
{
    if (!object_is(request->queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!request->waits != !request->wait_count)
        return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < request->wait_count; i++) {
        if (!object_is(request->waits[i], OBJECT_EVENT))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (request->waits[i]->context != request->queue->context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int request_check_memory(const struct request *request, cl_mem memory)
{
    if (!object_is(memory, OBJECT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    return memory->context == request->queue->context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int request_check_with(const struct request *request, cl_mem memory)
{
    cl_int error = request_check(request);
    return error ? error : request_check_memory(request, memory);
}

static size_t payload_offset(uint32_t packet_size)
{
    return align_up(PACKET_OFFSET + packet_size, BLOCK_ALIGNMENT);
}

static bool create_packet(struct command *command, const struct command_plan *plan)
{
    uint32_t size = plan->opcode ? plan->packet_size : sizeof(struct heddle_packet_header);
    char *memory = block_allocate_mapped(&command->block, &command->port->client, PLACE_COMMANDS,
                                         payload_offset(size) + plan->payload_size);
    if (!memory)
        return false;

    memset(memory, 0, PACKET_OFFSET + size);
    command->record = (struct heddle_record *)memory;
    command->packet = (struct heddle_packet_header *)(memory + PACKET_OFFSET);
    *command->packet = (struct heddle_packet_header){
        .opcode = plan->opcode ? plan->opcode : HEDDLE_PACKET_MARKER,
        .flags = plan->engine == ENGINE_COPY_OUT ? HEDDLE_PACKET_COPY_OUT : 0,
        .size = size,
        .record = command->block.address,
    };
    return true;
}

void *command_create(const struct request *request, const struct command_plan *plan)
{
    static const struct command_steps no_steps;
    cl_command_queue queue = request->queue;
    size_t size = larger(plan->size, sizeof(struct command));

    struct command *command = event_create(queue->context, queue, request->type,
                                           size + plan->max_uses * sizeof(struct use));
    if (!command)
        return NULL;
    if (command->event.is_profiled)
        command->event.times.queued = monotonic_ns();
    if (log_is_kept())
        command->enqueued = log_now();
    command->steps = plan->steps ? plan->steps : &no_steps;
    command->port = queue->port;
    command->engine = plan->engine;
    command->uses = (struct use *)((char *)command + size);
    list_init(&command->agenda_link);
    if (!create_packet(command, plan)) {
        object_drop(command);
        return NULL;
    }
    return command;
}

void *command_payload(const struct command *command)
{
    return (char *)command->record + payload_offset(command->packet->size);
}

uint64_t command_address_of(const struct command *command, const void *part)
{
    return command->block.address + ((const char *)part - (const char *)command->record);
}

uint64_t command_use(struct command *command, cl_mem memory, size_t offset, size_t size,
                     enum access access)
{
    const struct block *block = storage_block(memory->storage, command->port);

    offset += memory->origin;
    command->uses[command->use_count++] =
        (struct use){memory->storage, object_hold(memory), offset, size, access};
    if (access & USE_WRITE)
        storage_note_write(memory->storage);
    if (storage_in_host(memory->storage))
        command->host_use |= HOST_USED_BY_CARD | (access & USE_WRITE ? HOST_WRITTEN : 0);
    if (!block) {
        command->trouble = "no room for a memory object";
        return 0;
    }
    return block->address + offset;
}

void command_migrate(struct command *command, cl_mem memory, size_t offset, size_t size,
                     cl_mem_migration_flags flags)
{
    /* The host keeps no copy that could be brought up to date. */
    if (!(flags & CL_MIGRATE_MEM_OBJECT_HOST))
        command_use(command, memory, offset, size,
                    flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? USE_WRITE : USE_READ);
}

void command_clean_up(struct command *command, struct list *disposals)
{
    if (command->steps->clean_up)
        command->steps->clean_up(command);
    block_free(&command->block);
    free(command->expected_write);
    for (unsigned i = 0; i < command->use_count; i++)
        object_drop_later(command->uses[i].memory, disposals);
    object_drop_later(command->module, disposals);
}

void command_abandon(struct command *command)
{
    struct list disposals;

    list_init(&disposals);
    command_clean_up(command, &disposals);
    tasks_run(&disposals);
    object_release(command, OBJECT_EVENT);
}

cl_int command_enqueue(struct command *command, const struct request *request)
{
    cl_int error = command->trouble ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
    if (!error)
        error = graph_enqueue(command, request);
    if (error && command->stage != STAGE_FINISHED)
        command_abandon(command);
    else if (error || !request->event)
        object_release(command, OBJECT_EVENT);
    return error;
}

static bool moves_memory_between_cards(const struct command *command)
{
    return command->use_count && command->event.context->port_count > 1;
}

bool command_has_step_before(const struct command *command)
{
    return command->steps->before || moves_memory_between_cards(command) || command->expected_write;
}

bool command_step_is_slow(const struct command *command)
{
    if (command->steps->calls_application || command->trouble)
        return true;
    for (unsigned i = 0; i < command->use_count && command->stage == STAGE_BEFORE; i++) {
        const struct use *use = &command->uses[i];
        if (storage_is_stale(use->storage, command->port, use->offset, use->size))
            return true;
    }
    return false;
}

static cl_int run_step_before(struct command *command)
{
    for (unsigned i = 0; i < command->use_count; i++) {
        const struct use *use = &command->uses[i];
        ssize_t fetched =
            storage_acquire(use->storage, command->port, use->offset, use->size, use->access);
        if (fetched < 0)
            return CL_OUT_OF_HOST_MEMORY;
        model_clock_charge(command, HOST_READS_VRAM, fetched);
        model_clock_charge(command, HOST_WRITES_VRAM, fetched);
    }
    if (active_tool == HEDDLE_TOOL_CHECKER)
        written_apply(command);
    return command->steps->before ? command->steps->before(command) : CL_SUCCESS;
}

static void describe_work_item(const struct command *launch, char *text, size_t size)
{
    const struct heddle_fault *fault = &launch->record->fault;
    struct line_table *lines = line_table_open(launch->module->file, launch->module->file_size);
    struct source_line line = line_table_find(lines, fault->pc);
    int length = snprintf(text, size, ", in work-item (%llu, %llu, %llu) at ", fault->global_id[0],
                          fault->global_id[1], fault->global_id[2]);

    if (line.file)
        snprintf(text + length, size - length, "%.200s:%u (pc 0x%llx)", line.file, line.number,
                 fault->pc);
    else
        snprintf(text + length, size - length, "pc 0x%llx", fault->pc);
    line_table_close(lines);
}

static void report_trouble(const struct command *command)
{
    const struct heddle_fault *fault = &command->record->fault;
    uint32_t status = command->record->status;
    bool has_address = status >= HEDDLE_STATUS_READ_FAULT && status <= HEDDLE_STATUS_MISALIGNED;
    bool has_work_item = status >= HEDDLE_STATUS_READ_FAULT && status <= HEDDLE_STATUS_TRAP;
    char address[64] = "", work_item[384] = "";

    if (has_address || fault->address)
        snprintf(address, sizeof(address), " (address 0x%" PRIx64 ")", (uint64_t)fault->address);
    if (has_work_item && command->module)
        describe_work_item(command, work_item, sizeof(work_item));
    if (command->kernel_name)
        context_report(command->event.context, "kernel %.512s failed: %s%s%s", command->kernel_name,
                       command->trouble, address, work_item);
    else
        context_report(command->event.context, "%s failed: %s%s",
                       command->engine == ENGINE_NONE ? "a command" : "a transfer",
                       command->trouble, address);
}

static cl_int run_step_after(struct command *command)
{
    cl_int result = command->steps->after ? command->steps->after(command) : CL_SUCCESS;

    if (!command->trouble)
        return result;
    report_trouble(command);
    return CL_OUT_OF_RESOURCES;
}

cl_int command_run_step(struct command *command)
{
    struct event_times *times = &command->event.times;
    bool is_before = command->stage == STAGE_BEFORE;
    /* A step that reads or writes the application's memory is part of the command's own time. */
    bool is_timed = command->event.is_profiled && !command->kernel_name &&
                    (!is_before || command->steps->needs_completion);

    if (is_timed && !times->started)
        times->started = monotonic_ns();
    cl_int result = is_before ? run_step_before(command) : run_step_after(command);
    if (is_timed)
        times->ended = monotonic_ns();
    return result;
}

static const char *describe_status(uint32_t status)
{
#define DESCRIBE(name, value, description) [value] = (description),
    static const char *const descriptions[] = {HEDDLE_STATUS_LIST(DESCRIBE)};
#undef DESCRIBE

    if (status == HEDDLE_STATUS_PENDING)
        return "the driver ended it before it had finished";
    return status < COUNT_OF(descriptions) ? descriptions[status] : "unknown status from the card";
}

void command_read_record(struct command *command)
{
    const struct heddle_record *record = command->record;
    struct event_times *times = &command->event.times;
    uint32_t status = __atomic_load_n(&record->status, __ATOMIC_ACQUIRE);

    model_clock_charge_card(command, record->cost_ns);
    if (log_is_kept())
        log_work(command);
    if (status != HEDDLE_STATUS_OK) {
        command->trouble = describe_status(status);
    } else if (command->event.is_profiled) {
        uint64_t start = client_host_time(&command->port->client, record->start_ns);
        times->ended = start + (record->end_ns - record->start_ns);
        if (!times->started)
            times->started = start;
    }
}
