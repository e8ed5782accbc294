/*
 * Heddle GPU: faults on demand
 *
 * Those of the bus happen here, and those inside the card in the model.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/hotplug.h"
#include "hw/pci/msi.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_bus.h"
#include "hw/pci/pcie.h"
#include "qapi/error.h"
#include "uapi/heddle_faults.h"
#include "uapi/heddle_regs.h"
#include "heddle.h"
#include "trace.h"

static const char *const injection_names[] = {
    HEDDLE_INJECTION_LIST(HEDDLE_INJECTION_NAME)
    NULL
};

/* The guest's severity register decides whether an error is fatal. */
static void report_link_error(PCIDevice *pdev, uint32_t status, uint16_t flags,
                              Error **errp)
{
    const PCIEAERErr error = {
        .status = status,
        .source_id = pci_requester_id(pdev),
        .flags = flags,
    };

    if (pcie_aer_inject_error(pdev, &error) < 0) {
        error_setg(errp, "the card cannot report that error");
    }
}

/* QEMU's own unplug asks the guest first, and so has no word for this. */
static void report_empty_slot(PCIDevice *port)
{
    uint8_t *cap = port->config + port->exp.exp_cap;
    unsigned vector = pcie_cap_flags_get_vector(port);

    pci_word_test_and_clear_mask(cap + PCI_EXP_LNKSTA, PCI_EXP_LNKSTA_DLLLA);
    pci_word_test_and_clear_mask(cap + PCI_EXP_SLTSTA, PCI_EXP_SLTSTA_PDS);
    pci_word_test_and_set_mask(cap + PCI_EXP_SLTSTA, PCI_EXP_SLTSTA_PDC);
    /*
     * The port ejects whatever is in the slot once the guest has turned both
     * power and light off. The light comes late, and would cost the next card.
     */
    pci_word_test_and_set_mask(cap + PCI_EXP_SLTCTL,
                               PCI_EXP_SLTCTL_PWR_IND_OFF);
    if (msix_enabled(port)) {
        msix_notify(port, vector);
    } else if (msi_enabled(port)) {
        msi_notify(port, vector);
    }
}

static void pull_out(PCIDevice *pdev, Error **errp)
{
    PCIDevice *port = pci_get_bus(pdev)->parent_dev;
    DeviceState *dev = DEVICE(pdev);

    if (!port || !pci_is_express_downstream_port(port) ||
        qdev_get_hotplug_handler(dev) != HOTPLUG_HANDLER(port)) {
        error_setg(errp, "the card is not in a slot with native hot-plug; give "
                   "it a pcie-root-port, and turn off "
                   "ICH9-LPC.acpi-pci-hotplug-with-bridge-support");
        return;
    }
    hotplug_handler_unplug(HOTPLUG_HANDLER(port), dev, &error_abort);
    object_unparent(OBJECT(dev));
    report_empty_slot(port);
}

static void inject(HeddleState *s, enum heddle_injection fault, Error **errp)
{
    PCIDevice *pdev = PCI_DEVICE(s);

    switch (fault) {
    case HEDDLE_INJECT_SPURIOUS_INTERRUPT:
        for (unsigned vector = 0; vector < HEDDLE_IRQ_COUNT; vector++) {
            s->host.interrupt(s, vector);
        }
        break;
    case HEDDLE_INJECT_AER_CORRECTABLE:
        report_link_error(pdev, PCI_ERR_COR_BAD_TLP,
                          PCIE_AER_ERR_IS_CORRECTABLE, errp);
        break;
    case HEDDLE_INJECT_AER_NONFATAL:
        report_link_error(pdev, PCI_ERR_UNC_COMP_TIME, 0, errp);
        break;
    case HEDDLE_INJECT_AER_FATAL:
        report_link_error(pdev, PCI_ERR_UNC_DLP, 0, errp);
        break;
    case HEDDLE_INJECT_SURPRISE_REMOVAL:
        pull_out(pdev, errp);
        break;
    case HEDDLE_INJECT_CARD_HANG:
        if (heddle_firmware_state(s) == HEDDLE_FW_READY) {
            qatomic_set(&s->is_hung, true);
        }
        s->api->inject(s->model, fault);
        break;
    default:
        s->api->inject(s->model, fault);
    }
}

static void set_inject(Object *obj, const char *name, Error **errp)
{
    HeddleState *s = HEDDLE(obj);
    g_autofree char *known = g_strjoinv(", ", (char **)injection_names);

    if (!s->model) {
        error_setg(errp, "only a card that is plugged in can have a fault");
        return;
    }
    for (unsigned fault = 0; fault < HEDDLE_INJECTION_COUNT; fault++) {
        if (g_str_equal(name, injection_names[fault])) {
            trace_heddle_inject(name);
            object_ref(obj);
            inject(s, fault, errp);
            object_unref(obj);
            return;
        }
    }
    error_setg(errp, "unknown fault '%s'; there are %s", name, known);
}

void heddle_inject_class_init(ObjectClass *klass)
{
    object_class_property_add_str(klass, HEDDLE_INJECT_PROPERTY, NULL,
                                  set_inject);
    object_class_property_set_description(klass, HEDDLE_INJECT_PROPERTY,
        "Set this with qom-set to make the running card have a fault");
}
