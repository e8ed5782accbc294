#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# A driver of one's own: building it, loading it, and finding its mistakes.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"
export SHELL=/bin/sh

mkdir plain 'my driver' elsewhere
cat >plain/tiny-pci.c <<'END'
#include <linux/firmware.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <drm/drm_exec.h>
#include <heddle/heddle_regs.h>

static char *mistake = "";
module_param(mistake, charp, 0);

static int tiny_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	const struct firmware *firmware;
	struct drm_exec exec;
	void __iomem *regs;

	if (pcim_enable_device(pdev) || !strcmp(mistake, "probe"))
		return -EIO;
	regs = pcim_iomap(pdev, !strcmp(mistake, "oops") ? 5 : 0, 0);
	if (readq(regs + HEDDLE_REG_MAGIC) != HEDDLE_MAGIC) /* oops */
		return -ENODEV;
	WARN_ON(!strcmp(mistake, "warn")); /* warn */
	if (!strcmp(mistake, "register"))
		writeq(1, regs + HEDDLE_REG_MAGIC);
	drm_exec_init(&exec, 0, 0);
	drm_exec_fini(&exec);
	if (!firmware_request_nowarn(&firmware, "tiny.bin", &pdev->dev)) {
		pci_warn(pdev, "firmware: %.*s\n", (int)firmware->size, firmware->data);
		release_firmware(firmware);
	}
	return 0;
}

static const struct pci_device_id tiny_ids[] = { { PCI_DEVICE(0x1af4, 0x10f7) }, {} };
static struct pci_driver tiny_driver = { .name = "tiny", .id_table = tiny_ids, .probe = tiny_probe };
module_pci_driver(tiny_driver);
MODULE_DESCRIPTION("A tiny driver");
MODULE_LICENSE("Dual MIT/GPL");
END
oops_line=tiny-pci.c:$(grep -n '/\* oops' plain/tiny-pci.c | cut -d : -f 1)
warn_line=tiny-pci.c:$(grep -n '/\* warn' plain/tiny-pci.c | cut -d : -f 1)
cp plain/tiny-pci.c 'my driver'
printf '%s\n' 'obj-m += tiny-pci.o' 'all:' $'\tmake -C /lib/modules/$(shell uname -r)/build M=$(PWD) modules' \
    >'my driver/Makefile'

matches "kbuild says what a folder lacks" "$(outcome "$heddle" kbuild plain)" "1 *no Kbuild or Makefile*obj-m*"
matches "and knows its kernels" "$(outcome "$heddle" kbuild --kernel old plain)" "1 *--kernel takes*not 'old'"
matches "it takes the usual Makefile, in a folder with a space" "$(outcome "$heddle" kbuild 'my driver') $(ls 'my driver')" \
    "0 *tiny-pci.ko"
matches "--firmware needs a folder" "$(outcome "$heddle" run --firmware none true)" "125 heddle: --firmware: none: No such*"

cd 'my driver' || exit
printf hello >tiny.bin
report=$(outcome "$heddle" run --no-driver --root --firmware . --rescue sh -c '
    echo "bound: $(ls /sys/bus/pci/devices/0000:01:00.0 | grep -cx driver)"
    modprobe drm_exec && modprobe dummy && echo "dummy: $(cat /sys/module/dummy/initstate)"
    modprobe heddle && ls /dev/accel && rmmod heddle
    for mistake in register warn; do insmod tiny-pci.ko mistake=$mistake && rmmod tiny_pci; done
    insmod tiny-pci.ko mistake=oops' <<<'echo "state: $(cat /sys/module/tiny_pci/initstate)"')
matches "--no-driver leaves the card unbound" "$report" "125 bound: 0*"
matches "any of the kernel's modules can be loaded" "$report" "*dummy: live*"
matches "and so can Heddle's driver" "$report" "*accel0*"
matches "--firmware adds one's own" "$report" "*tiny 0000:01:00.0: firmware: hello*"
matches "the card's complaints come through" "$report" $'*\nheddle card *: *MAGIC*'
matches "a warning has its source line" "$report" "*RIP: *\[tiny_pci\] $warn_line*"
matches "an oops has those of inlined calls too" "$report" "*RIP: *\[tiny_pci\] io.h:*, inlined at $oops_line*"
matches "--rescue gives a shell after it" "$report" "*had an oops; here is a root shell*state: coming*"
matches "and the run still fails" "$report" "125 *had an oops (BUG: kernel NULL pointer*) at $oops_line; the log is in *"

cd ../elsewhere || exit
"$heddle" up --no-driver
insert=(--root --share .. sh -c 'modprobe drm_exec; insmod "$0" "mistake=$1" && rmmod tiny_pci' '../my driver/tiny-pci.ko')
matches "a kept guest passes on the card's complaints, which fail nothing" \
    "$(outcome "$heddle" run "${insert[@]}" register)" "0 *heddle card *: *MAGIC*"
matches "a failed probe gets a shell" "$(outcome "$heddle" run --rescue "${insert[@]}" probe <<<'echo "I am $(id -u)"')" \
    "0 *failed with error -5*probe failed; here is a root shell*I am 0"
matches "so does a command that fails, whose status stays" \
    "$(outcome "$heddle" run --rescue sh -c 'exit 3' <<<'echo rescued')" "3 *the command failed*rescued"
is "one that succeeds gets none" "$(outcome "$heddle" run --rescue true <<<'echo rescued')" "0 "
matches "without --rescue, an oops names it, and the line" "$(outcome "$heddle" run "${insert[@]}" oops)" \
    "125 *had an oops (*) at */my driver/$oops_line; 'heddle run --rescue' gives a shell*the log is in *"
"$heddle" down 2>/dev/null

cd ../plain || exit
echo 'obj-m := tiny-pci.o' >Kbuild
matches "kbuild takes a one-line Kbuild, and another kernel" "$(outcome "$heddle" kbuild --kernel debug)" "0 *"
"$heddle" run --kernel debug --memory 1G --no-driver --root --gdb sh -c 'insmod tiny-pci.ko && rmmod tiny_pci &&
    modprobe heddle && insmod tiny-pci.ko' 2>invitation &
await grep -qs 'gdb -x' invitation
session=$(gdb --batch -nx -x "$(sed -n 's/.*gdb -x //p' invitation)" -ex 'break tiny_driver_init' -ex 'break tiny_probe' \
    -ex continue -ex continue -ex 'print/x pdev->device' -ex 'backtrace 2' -ex continue -ex delete -ex detach 2>&1)
wait $!
matches "GDB stops in a module's init and in its probe" "$? $session" \
    "0 *Breakpoint 1, tiny_driver_init*tiny-pci.c:*Breakpoint 2, tiny_probe*= 0x10f7*pci_device_probe*"
matches "and again when it is reloaded elsewhere" "$session" "*pci_device_probe*Breakpoint 1, tiny_driver_init*tiny-pci.c:*"
"$heddle" kbuild --kernel debug clean >/dev/null
is "kbuild passes on its other arguments" "$(echo tiny-pci.*)" tiny-pci.c
