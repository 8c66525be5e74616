/* A liboffload program. With an argument it destroys its queue twice. */
#include <stdbool.h>

#include <offload/OffloadAPI.h>

static bool first(ol_device_handle_t device, void *found) {
  *(ol_device_handle_t *)found = device;
  return false;
}

int main(int count, char **arguments) {
  ol_device_handle_t device = 0;
  ol_queue_handle_t queue = 0;
  if (olInit())
    return 0;
  if (!olIterateDevices(first, &device) && !olCreateQueue(device, &queue))
    while (count-- > 0)
      olDestroyQueue(queue);
  olShutDown();
  return 0;
}
