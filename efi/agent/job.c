/* One job: receiving its image, starting it through the firmware, and serving it while it runs. */
#include "efi/agent/job.h"

#include <stdio.h>
#include <string.h>

#include "efi/agent/client.h"
#include "efi/agent/keep.h"
#include "efi/agent/quiet.h"
#include "efi/agent/task_register.h"
#include "efi/base/agent_protocol.h"
#include "efi/base/firmware.h"

static struct agent_protocol offer;
static bool is_card_off;
static UINT32 promised_seconds;

static void tell(enum frame kind, const char *name, const char *bytes, UINTN length)
{
    quiet_end();
    offer.stop_wanted |= !client_tell(kind, name, bytes, length);
}

static void EFIAPI put_line(const char *line, UINTN length)
{
    keep_line(line, length);
    tell(FRAME_LINE, NULL, line, length);
}

static void EFIAPI put_view(const char *name, const char *content, UINTN length)
{
    keep_view(name, &(struct text){.bytes = (char *)content, .length = length});
    tell(FRAME_VIEW, name, content, length);
}

static void EFIAPI put_error(const char *line, UINTN length)
{
    tell(FRAME_ERROR, NULL, line, length);
}

static BOOLEAN EFIAPI want_card_off(void)
{
    client_fall_silent(quiet_spare_seconds(true));
    is_card_off = quiet_choose(true);
    return is_card_off;
}

static void EFIAPI begin_quiet(UINT32 seconds)
{
    static const char failure[] = "the network card could no longer be shut down";

    promised_seconds = seconds;
    client_fall_silent(seconds + quiet_spare_seconds(is_card_off));
    if (!quiet_begin())
        tell(FRAME_BROKEN, NULL, failure, strlen(failure));
}

static void EFIAPI pulse(void)
{
    if (quiet_is_overdue()) {
        tell(FRAME_ALIVE, NULL, NULL, 0);
        begin_quiet(promised_seconds);
    }
}

static void EFIAPI finish(void)
{
    quiet_end();
    client_dismiss(FRAME_DONE, "");
}

bool job_prepare(void)
{
    static EFI_GUID guid = AGENT_PROTOCOL_GUID;

    offer = (struct agent_protocol){.revision = AGENT_REVISION,
                                    .put_line = put_line,
                                    .put_view = put_view,
                                    .put_error = put_error,
                                    .want_card_off = want_card_off,
                                    .begin_quiet = begin_quiet,
                                    .pulse = pulse,
                                    .finish = finish};
    return !EFI_ERROR(
        boot_services->InstallProtocolInterface(&own_image, &guid, EFI_NATIVE_INTERFACE, &offer));
}

/* Returns room for that many bytes and a zero after them, or NULL. */
static char *reserve(size_t bytes)
{
    char *block;

    if (EFI_ERROR(boot_services->AllocatePool(EfiLoaderData, bytes + 1, (void **)&block)))
        return NULL;
    block[bytes] = '\0';
    return block;
}

static void give_back(char **block)
{
    if (*block)
        boot_services->FreePool(*block);
    *block = NULL;
}

/* The firmware checks the image's signature here, if Secure Boot is on. The path names no volume,
 * so the image can open no file. */
static EFI_STATUS load(char *bytes, size_t length, EFI_HANDLE *image)
{
    struct {
        VENDOR_DEVICE_PATH vendor;
        EFI_DEVICE_PATH end;
    } path = {
        {{MEDIA_DEVICE_PATH, MEDIA_VENDOR_DP, {sizeof path.vendor, 0}}, AGENT_PROTOCOL_GUID},
        {END_DEVICE_PATH_TYPE, END_ENTIRE_DEVICE_PATH_SUBTYPE, {sizeof path.end, 0}},
    };
    EFI_STATUS status =
        boot_services->LoadImage(FALSE, own_image, &path.vendor.Header, bytes, length, image);

    if (status == EFI_SECURITY_VIOLATION) /* It was loaded, but may not be started. */
        boot_services->UnloadImage(*image);
    return status;
}

static void refuse(EFI_STATUS status)
{
    char reason[96];

    snprintf(reason, sizeof reason, "the firmware cannot load the image (UEFI error %u)",
             (unsigned)status);
    if (status == EFI_ACCESS_DENIED || status == EFI_SECURITY_VIOLATION)
        client_dismiss(FRAME_REFUSED, "Secure Boot refuses the image; pass --sign with a key that "
                                      "the machine trusts");
    else if (status == EFI_OUT_OF_RESOURCES)
        client_dismiss(FRAME_REFUSED, "the machine has too little memory for the image");
    else
        client_dismiss(FRAME_REFUSED, reason);
}

static void start(EFI_HANDLE image)
{
    offer.stop_wanted = offer.uses_other_cores = FALSE;
    offer.run_number = keep_begin(offer.record, offer.record_bytes);
    is_card_off = quiet_choose(false);
    boot_services->StartImage(image, NULL, NULL);
    finish(); /* An image that ended early may not have done so. */
    keep_end();
    task_register_tidy(offer.uses_other_cores);
}

void job_run(struct channel *channel, const struct request *request)
{
    char *plan = reserve(request->plan_bytes), *record = reserve(request->record_bytes);
    char *bytes = reserve(request->image_bytes);
    EFI_HANDLE image = NULL;

    client_adopt(channel, request);
    if (!plan || !record || !bytes) {
        refuse(EFI_OUT_OF_RESOURCES);
    } else if (channel_send(channel, FRAME_SEND, NULL, NULL, 0) &&
               channel_read(channel, plan, request->plan_bytes) &&
               channel_read(channel, record, request->record_bytes) &&
               channel_read(channel, bytes, request->image_bytes)) {
        EFI_STATUS status = load(bytes, request->image_bytes, &image);

        give_back(&bytes); /* The firmware has made its own copy. */
        offer.plan = plan;
        offer.plan_bytes = request->plan_bytes;
        offer.record = record;
        offer.record_bytes = request->record_bytes;
        if (EFI_ERROR(status))
            refuse(status);
        else
            start(image);
    }
    give_back(&bytes);
    give_back(&record);
    give_back(&plan);
}
