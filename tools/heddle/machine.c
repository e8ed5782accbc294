// SPDX-License-Identifier: MIT
/* The virtual machine, as QEMU's command line and the kernel's. */
#include "tools/heddle/machine.h"

#include "tools/guest/buffer.h"
#include "tools/guest/path.h"
#include "tools/guest/protocol.h"
#include "tools/heddle/stage.h"

#include <cpuid.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <x86intrin.h>

#define CPUID_1_ECX_VMX        (1U << 5)
#define CPUID_80000001_ECX_SVM (1U << 2)

/* Emulated, a processor without AVX is the faster. RDRAND spares the guest a wait for entropy. */
#define EMULATED_CPU "Nehalem,+rdrand"

#define TSC_SAMPLE_NANOSECONDS 5000000
#define TSC_READ_ATTEMPTS      16

static const char kernel_arguments[] =
    "console=ttyS0 "
    /* An oops is a panic; a panic prints the whole log and restarts, which ends QEMU. */
    "oops=panic panic=-1 panic_print=32 "
    /* On a busy host, the kernel's checks of its timers fail although the timers are sound. */
    "no_timer_check tsc=reliable "
    /* Large pages make pinning and DMA cheap. */
    "transparent_hugepage=always "
    /* What a short-lived guest with one user would only spend time on. */
    "mitigations=off init_on_alloc=0 audit=0 cryptomgr.notests "
    "initcall_blacklist=jent_mod_init,bpf_tcp_ca_kfunc_init,load_system_certificate_list";

char *machine_escape(const char *text)
{
    struct buffer escaped = {0};
    do {
        buffer_append(&escaped, text, 1);
        if (*text == ',')
            buffer_append(&escaped, text, 1);
    } while (*text++);
    return escaped.storage;
}

/* The list is an array of pointers. It lives until QEMU replaces this process. */
static void add(struct buffer *list, const char *word)
{
    buffer_append(list, &word, sizeof(word));
}

static void add_option(struct buffer *list, const char *name, const char *value)
{
    add(list, name);
    add(list, value);
}

/* Some sandboxes have a /dev/kvm that opens, but no processor feature to run a guest with. */
static bool kvm_works(void)
{
    unsigned eax, ebx, ecx, edx;
    bool vmx = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & CPUID_1_ECX_VMX);
    bool svm = __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && (ecx & CPUID_80000001_ECX_SVM);
    int fd = vmx || svm ? open("/dev/kvm", O_RDWR | O_CLOEXEC) : -1;
    return fd >= 0 && close(fd) == 0;
}

struct clock_pair {
    uint64_t ticks;
    int64_t nanoseconds;
};

/* Of several readings, keeps the one that was least disturbed. */
static struct clock_pair read_clocks(void)
{
    struct clock_pair best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int i = 0; i < TSC_READ_ATTEMPTS; i++) {
        struct timespec now;
        uint64_t before = __rdtsc();
        clock_gettime(CLOCK_MONOTONIC, &now);
        uint64_t span = __rdtsc() - before;
        if (span < shortest) {
            shortest = span;
            best = (struct clock_pair){before + span / 2, now.tv_sec * 1000000000 + now.tv_nsec};
        }
    }
    return best;
}

/* The guest sees the host's time-stamp counter, but cannot measure it well while emulated. */
static uint64_t measure_tsc_khz(void)
{
    struct clock_pair start = read_clocks();
    nanosleep(&(struct timespec){.tv_nsec = TSC_SAMPLE_NANOSECONDS}, NULL);
    struct clock_pair end = read_clocks();
    return (double)(end.ticks - start.ticks) * 1e6 / (double)(end.nanoseconds - start.nanoseconds);
}

static void add_board(struct buffer *list, const struct run_options *options)
{
    bool kvm = kvm_works();
    const char *fastest_cpu = kvm ? "max" : EMULATED_CPU;

    add(list, "-nodefaults");
    add(list, "-no-user-config");
    add(list, "-no-reboot");
    add_option(list, "-display", "none");
    add_option(list, "-L", stage_require("lib/heddle/qemu"));
    add_option(list, "-machine", "q35,sata=off,smbus=off,i8042=off,smm=off");
    /* QEMU takes the first accelerator that starts. */
    if (kvm)
        add_option(list, "-accel", "kvm");
    add_option(list, "-accel", "tcg");
    add_option(list, "-cpu", options->cpu_model ? options->cpu_model : fastest_cpu);
    add_option(list, "-smp", format("%" PRIu64, options->cpus));
    add_option(list, "-m", format("%" PRIu64 "B", options->memory));
}

static void add_kernel(struct buffer *list, const struct run_options *options, int initramfs)
{
    add_option(list, "-kernel", stage_require("lib/heddle/guest/%s/vmlinux", options->kernel));
    add_option(list, "-initrd", format("/proc/self/fd/%d", initramfs));
    /* The serial console is slow, so it normally gets only warnings and worse. */
    add_option(list, "-append",
               format("%s tsc_early_khz=%" PRIu64 " loglevel=%d", kernel_arguments,
                      measure_tsc_khz(), options->verbose ? 7 : 5));
}

static void add_links(struct buffer *list, const int *links)
{
    add_option(list, "-chardev", format("socket,id=console,fd=%d", links[LINK_CONSOLE]));
    add_option(list, "-serial", "chardev:console");
    add_option(list, "-chardev", format("socket,id=port,fd=%d", links[LINK_PORT]));
    add_option(list, "-device", "virtio-serial-pci,max_ports=2");
    add_option(list, "-device", "virtserialport,chardev=port");
}

/* QEMU works on the files as the caller, and it is QEMU that enforces `readonly`. */
static void add_export(struct buffer *list, const char *tag, const char *path, bool writable)
{
    char *escaped = machine_escape(path);
    add_option(list, "-fsdev",
               format("local,id=%s,path=%s,security_model=none,multidevs=remap,readonly=%s", tag,
                      escaped, writable ? "off" : "on"));
    add_option(list, "-device", format("virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag));
    free(escaped);
}

static void add_slot_exports(struct buffer *list)
{
    add_export(list, WRITABLE_TAG, "/", true);
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        add_export(list, format(SLOT_TAG, slot), "/", false);
}

static const char *property(const char *name, uint64_t value)
{
    return value ? format(",%s=%" PRIu64, name, value) : "";
}

static void add_cards(struct buffer *list, const struct run_options *options)
{
    for (unsigned i = 0; i < options->devices; i++) {
        add_option(list, "-device", format("pcie-root-port,id=slot%u,chassis=%u", i, i + 1));
        add_option(list, "-device",
                   format("heddle,id=card%u,bus=slot%u,options=engine=%s%s%s%s", i, i,
                          options->engine, property("compute-units", options->compute_units),
                          property("vram", options->vram), property("threads", options->threads)));
    }
}

char **machine_arguments(const struct run_options *options, const struct folders *folders,
                         const int *links, int initramfs)
{
    struct buffer list = {0};
    add(&list, stage_require("lib/heddle/qemu/qemu-system-x86_64"));
    add_board(&list, options);
    add_kernel(&list, options, initramfs);
    add_links(&list, links);
    add_export(&list, ROOT_TAG, "/", false);
    for (unsigned i = 0; i < folders->shares.count; i++)
        add_export(&list, format(SHARE_TAG, i), folders->shares.paths[i], true);
    if (options->keep)
        add_slot_exports(&list);
    add_cards(&list, options);
    for (size_t i = 0; i < options->traces.count; i++)
        add_option(&list, "-trace", format("enable=%s", machine_escape(options->traces.values[i])));
    add(&list, NULL);
    return (char **)list.storage;
}
