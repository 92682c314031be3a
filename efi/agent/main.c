/* The agent: a UEFI program that stays on the network and runs the images that its owner sends. */
#include "efi/agent/base/clock.h"
#include "efi/agent/base/log.h"
#include "efi/agent/base/settings.h"
#include "efi/agent/job/job.h"
#include "efi/agent/job/local_copy.h"
#include "efi/agent/net/network.h"
#include "efi/agent/server/entropy.h"
#include "efi/agent/server/listener.h"
#include "efi/agent/server/status.h"
#include "efi/base/firmware.h"
#include "efi/base/relocate.h"

#define READING_MS 30000
#define STAY_MOUNTED_MS 1000 /* Jobs in a series need not mount the stick again. */

static bool start(void)
{
    struct seed seed;

    log_line("barecycle agent");
    if (!entropy_gather(&seed)) {
        log_line("There are no good random numbers: RDRAND and the firmware's generator are both");
        log_line("absent or broken. Update the firmware, or give a virtual machine virtio-rng.");
        return false;
    }
    status_start(seed.processor[0] ^ seed.firmware[0]);
    if (!network_start())
        return false;
    if (settings.certificate_bytes == 0) {
        log_line("This machine has all that the agent needs, but this copy has no keys.");
        log_line("Make one that has with: barecycle agent");
        return false;
    }
    return network_listen() && job_prepare();
}

/* The entry point, which efi.ld names. */
EFI_STATUS EFIAPI bc_efi_entry(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    relocate_self();
    firmware_adopt(image, system);
    if (!start()) {
        log_line("The agent cannot start.");
        pause_ms(READING_MS);
        return EFI_ABORTED; /* The firmware tries its next boot option. */
    }
    for (;;) {
        struct request request;
        struct channel *channel = listener_accept(&request, now_ms() + STAY_MOUNTED_MS);

        if (!channel) {
            local_copy_unmount();
            channel = listener_accept(&request, NO_TIME_LIMIT);
        }
        job_run(channel, &request);
        network_announce();
    }
}
