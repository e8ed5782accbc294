/*
 * Heddle: a virtio-fs device whose server is at the other end of a socket
 *
 * QEMU's own vhost-user-fs needs the guest's RAM to be shared memory, which
 * loses huge pages. This device copies each message instead, so the server
 * never sees the guest's memory, and the guest cannot change a request while
 * it is being served.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/qdev-properties.h"
#include "hw/virtio/virtio-pci.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/iov.h"
#include "qemu/main-loop.h"
#include "qemu/sockets.h"
#include "qemu/timer.h"
#include "standard-headers/linux/virtio_fs.h"
#include "standard-headers/linux/virtio_ids.h"
#include "uapi/heddle_files.h"

#define TYPE_HEDDLE_FILES "heddle-files-device"
OBJECT_DECLARE_SIMPLE_TYPE(HeddleFiles, HEDDLE_FILES)

#define TYPE_HEDDLE_FILES_PCI HEDDLE_FILES_DEVICE "-base"
OBJECT_DECLARE_SIMPLE_TYPE(HeddleFilesPCI, HEDDLE_FILES_PCI)

typedef struct heddle_files_message Message;

#define BUFFER_SIZE (sizeof(Message) + HEDDLE_FILES_MAX_MESSAGE)

/*
 * Most replies come at once, so the CPU that asked waits for them. Leaving them
 * to the main loop would wake two more threads, which on a busy host takes far
 * longer than the request.
 */
#define REPLY_WAIT_NS SCALE_MS
/*
 * Some work can wait: ending the requests that take no reply, and noticing that
 * an idle server has gone.
 */
#define BATCH_MS 20

/* The first queue is for requests that take no reply. The rest are alike. */
#define QUEUE_HIPRIO 0
#define MAX_REQUEST_QUEUES 64

typedef struct Request {
    VirtQueueElement element;
    VirtQueue *queue;
    uint64_t tag;
    bool takes_time;
} Request;

struct HeddleFiles {
    VirtIODevice parent_obj;

    int32_t fd;
    /* With one for each CPU, a reply interrupts the CPU that asked. */
    uint32_t request_queues;
    VirtQueue *queues[1 + MAX_REQUEST_QUEUES];
    QEMUTimer *batch_timer;
    bool batch_has_requests;
    /* What the main loop waits for on the socket. */
    GIOCondition watched;
    /* The requests that await a reply, by their tags. */
    GHashTable *requests;
    uint64_t last_tag;

    /* One message, of which the first bytes have been sent. */
    char *outgoing;
    size_t outgoing_size, sent;
    /* The start of one or more messages. */
    char *incoming;
    size_t received;
};

struct HeddleFilesPCI {
    VirtIOPCIProxy parent_obj;
    HeddleFiles device;
};

/* The guest's root is gone, and with it all that the guest could do. */
static G_NORETURN void server_failed(void)
{
    error_report("the file server has stopped");
    exit(EXIT_FAILURE);
}

static void complete(HeddleFiles *s, const Message *reply, const char *bytes)
{
    Request *request = g_hash_table_lookup(s->requests, &reply->tag);
    VirtQueueElement *element;

    /* A reset has dropped it. */
    if (!request) {
        return;
    }
    if (!reply->size) {
        request->takes_time = true;
        return;
    }
    g_hash_table_remove(s->requests, &reply->tag);
    element = &request->element;
    virtqueue_push(request->queue, element,
                   iov_from_buf(element->in_sg, element->in_num, 0, bytes,
                                reply->size));
    virtio_notify(VIRTIO_DEVICE(s), request->queue);
    g_free(request);
}

static void receive_replies(HeddleFiles *s)
{
    ssize_t count = recv(s->fd, s->incoming + s->received,
                         BUFFER_SIZE - s->received, MSG_DONTWAIT);
    size_t used = 0;
    Message reply;

    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
        server_failed();
    }
    s->received += MAX(count, 0);
    while (s->received - used >= sizeof(reply)) {
        memcpy(&reply, s->incoming + used, sizeof(reply));
        if (reply.size > HEDDLE_FILES_MAX_MESSAGE) {
            server_failed();
        }
        if (s->received - used < sizeof(reply) + reply.size) {
            break;
        }
        complete(s, &reply, s->incoming + used + sizeof(reply));
        used += sizeof(reply) + reply.size;
    }
    s->received -= used;
    if (used) {
        memmove(s->incoming, s->incoming + used, s->received);
    }
}

/* Makes the queue's next request the outgoing message, if it has one. */
static bool take_request(HeddleFiles *s, VirtQueue *queue)
{
    Request *request = virtqueue_pop(queue, sizeof(*request));
    VirtQueueElement *element;
    Message message;

    if (!request) {
        return false;
    }
    element = &request->element;
    request->queue = queue;
    request->takes_time = false;
    request->tag = ++s->last_tag;
    /* The server refuses a request that is cut short here. */
    message = (Message) {
        .tag = request->tag,
        .size = iov_to_buf(element->out_sg, element->out_num, 0,
                           s->outgoing + sizeof(message),
                           HEDDLE_FILES_MAX_MESSAGE),
        .room = MIN(iov_size(element->in_sg, element->in_num),
                    HEDDLE_FILES_MAX_MESSAGE),
    };
    memcpy(s->outgoing, &message, sizeof(message));
    s->outgoing_size = sizeof(message) + message.size;
    s->sent = 0;

    if (message.room) {
        g_hash_table_insert(s->requests, &request->tag, request);
        return true;
    }
    virtqueue_push(queue, element, 0);
    g_free(request);
    s->batch_has_requests = true;
    return true;
}

static bool take_any_request(HeddleFiles *s)
{
    for (uint32_t i = 0; i <= s->request_queues; i++) {
        if (take_request(s, s->queues[i])) {
            return true;
        }
    }
    return false;
}

static void send_requests(HeddleFiles *s)
{
    while (s->sent < s->outgoing_size || take_any_request(s)) {
        ssize_t count = send(s->fd, s->outgoing + s->sent,
                             s->outgoing_size - s->sent,
                             MSG_DONTWAIT | MSG_NOSIGNAL);

        if (count < 0 && errno != EAGAIN && errno != EINTR) {
            server_failed();
        }
        if (count < 0) {
            return;
        }
        s->sent += count;
    }
}

static GIOCondition awaited_events(HeddleFiles *s)
{
    return G_IO_IN | (s->sent < s->outgoing_size ? G_IO_OUT : 0);
}

static void handle_socket(void *opaque);

static void watch_socket(HeddleFiles *s, GIOCondition events)
{
    if (events != s->watched) {
        s->watched = events;
        qemu_set_fd_handler(s->fd, events & G_IO_IN ? handle_socket : NULL,
                            events & G_IO_OUT ? handle_socket : NULL, s);
    }
}

static void start_batch(HeddleFiles *s)
{
    if (!timer_pending(s->batch_timer)) {
        timer_mod(s->batch_timer,
                  qemu_clock_get_ms(QEMU_CLOCK_REALTIME) + BATCH_MS);
    }
}

static void end_batch(void *opaque)
{
    HeddleFiles *s = opaque;

    if (s->batch_has_requests) {
        virtio_notify(VIRTIO_DEVICE(s), s->queues[QUEUE_HIPRIO]);
    }
    s->batch_has_requests = false;
    watch_socket(s, awaited_events(s));
}

static void handle_socket(void *opaque)
{
    HeddleFiles *s = opaque;

    receive_replies(s);
    send_requests(s);
    watch_socket(s, awaited_events(s));
    start_batch(s);
}

static bool reply_is_near(HeddleFiles *s)
{
    Request *newest = g_hash_table_lookup(s->requests, &s->last_tag);

    return newest && !newest->takes_time;
}

static void handle_kick(VirtIODevice *vdev, VirtQueue *queue)
{
    HeddleFiles *s = HEDDLE_FILES(vdev);
    int64_t left = REPLY_WAIT_NS, deadline = get_clock() + left;

    watch_socket(s, 0);
    send_requests(s);
    while (left > 0 && queue != s->queues[QUEUE_HIPRIO] && reply_is_near(s)) {
        GPollFD wait = { .fd = s->fd, .events = awaited_events(s) };

        qemu_poll_ns(&wait, 1, left);
        receive_replies(s);
        send_requests(s);
        left = deadline - get_clock();
    }
    if (g_hash_table_size(s->requests) || s->sent < s->outgoing_size) {
        watch_socket(s, awaited_events(s));
    }
    start_batch(s);
}

static gboolean drop_request(gpointer tag, gpointer value, gpointer opaque)
{
    Request *request = value;

    virtqueue_detach_element(request->queue, &request->element, 0);
    g_free(request);
    return true;
}

static void heddle_files_reset(VirtIODevice *vdev)
{
    HeddleFiles *s = HEDDLE_FILES(vdev);

    s->batch_has_requests = false;
    g_hash_table_foreach_remove(s->requests, drop_request, NULL);
}

static void heddle_files_get_config(VirtIODevice *vdev, uint8_t *bytes)
{
    struct virtio_fs_config config = {
        .tag = HEDDLE_FILES_TAG,
        .num_request_queues = cpu_to_le32(HEDDLE_FILES(vdev)->request_queues),
    };

    memcpy(bytes, &config, sizeof(config));
}

/* The device keeps requests across a reset of one queue, so it offers none. */
static uint64_t heddle_files_get_features(VirtIODevice *vdev,
                                          uint64_t features, Error **errp)
{
    virtio_clear_feature(&features, VIRTIO_F_RING_RESET);
    return features;
}

static void heddle_files_realize(DeviceState *device, Error **errp)
{
    VirtIODevice *vdev = VIRTIO_DEVICE(device);
    HeddleFiles *s = HEDDLE_FILES(device);

    if (!fd_is_socket(s->fd)) {
        error_setg(errp, "'fd' must be the socket of a file server");
        return;
    }
    if (!s->request_queues || s->request_queues > MAX_REQUEST_QUEUES) {
        error_setg(errp, "'queues' must be from 1 to %d", MAX_REQUEST_QUEUES);
        return;
    }
    virtio_init(vdev, VIRTIO_ID_FS, sizeof(struct virtio_fs_config));
    for (uint32_t i = 0; i <= s->request_queues; i++) {
        s->queues[i] = virtio_add_queue(vdev, VIRTQUEUE_MAX_SIZE, handle_kick);
    }
    s->batch_timer = timer_new_ms(QEMU_CLOCK_REALTIME, end_batch, s);
    s->requests = g_hash_table_new(g_int64_hash, g_int64_equal);
    s->outgoing = g_malloc(BUFFER_SIZE);
    s->incoming = g_malloc(BUFFER_SIZE);
    qemu_set_cloexec(s->fd);
    watch_socket(s, G_IO_IN);
}

static const Property heddle_files_properties[] = {
    DEFINE_PROP_INT32("fd", HeddleFiles, fd, -1),
    DEFINE_PROP_UINT32("queues", HeddleFiles, request_queues, 1),
};

static const VMStateDescription heddle_files_vmstate = {
    .name = TYPE_HEDDLE_FILES,
    .unmigratable = 1,
};

static void heddle_files_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *device = DEVICE_CLASS(klass);
    VirtioDeviceClass *virtio = VIRTIO_DEVICE_CLASS(klass);

    device_class_set_props(device, heddle_files_properties);
    device->vmsd = &heddle_files_vmstate;
    virtio->realize = heddle_files_realize;
    virtio->reset = heddle_files_reset;
    virtio->get_config = heddle_files_get_config;
    virtio->get_features = heddle_files_get_features;
}

static const TypeInfo heddle_files_info = {
    .name = TYPE_HEDDLE_FILES,
    .parent = TYPE_VIRTIO_DEVICE,
    .instance_size = sizeof(HeddleFiles),
    .class_init = heddle_files_class_init,
};

static void heddle_files_pci_realize(VirtIOPCIProxy *proxy, Error **errp)
{
    HeddleFiles *s = &HEDDLE_FILES_PCI(proxy)->device;

    /* One for each queue, and one for changes of the configuration. */
    proxy->nvectors = MIN(s->request_queues, MAX_REQUEST_QUEUES) + 2;
    qdev_realize(DEVICE(s), BUS(&proxy->bus), errp);
}

static void heddle_files_pci_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *device = DEVICE_CLASS(klass);

    device->desc = "The host's files, for 'heddle run'";
    device->hotpluggable = false;
    set_bit(DEVICE_CATEGORY_STORAGE, device->categories);
    VIRTIO_PCI_CLASS(klass)->realize = heddle_files_pci_realize;
    PCI_DEVICE_CLASS(klass)->class_id = PCI_CLASS_STORAGE_OTHER;
}

static void heddle_files_pci_init(Object *object)
{
    HeddleFilesPCI *s = HEDDLE_FILES_PCI(object);

    virtio_instance_init_common(object, &s->device, sizeof(s->device),
                                TYPE_HEDDLE_FILES);
}

static const VirtioPCIDeviceTypeInfo heddle_files_pci_info = {
    .base_name = TYPE_HEDDLE_FILES_PCI,
    .non_transitional_name = HEDDLE_FILES_DEVICE,
    .instance_size = sizeof(HeddleFilesPCI),
    .instance_init = heddle_files_pci_init,
    .class_init = heddle_files_pci_class_init,
};

static void heddle_files_register(void)
{
    type_register_static(&heddle_files_info);
    virtio_pci_types_register(&heddle_files_pci_info);
}

type_init(heddle_files_register)
