/* Files on the volume that the image was loaded from. No other volume is ever opened. */
#include "efi/io/volume.h"

#include "efi/base/firmware.h"
#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "pmu/base/number.h"

#define MAX_NUMBER 99999999
#define MAX_FOLDER_ENTRIES 65536 /* The limit of FAT. */
/* Some firmware fails a large read or write, so files are moved in pieces. */
#define PIECE_BYTES (32 << 10)

/* Room for a file's or the volume's description, with its name. */
union info {
    EFI_FILE_INFO file;
    EFI_FILE_SYSTEM_INFO volume;
    char room[1024];
};

static EFI_FILE *opened;
static bool was_unmounted;

static void close_root(void)
{
    if (opened)
        opened->Close(opened);
    opened = NULL;
}

static EFI_HANDLE own_device(void)
{
    EFI_LOADED_IMAGE *image = find_protocol(own_image, (EFI_GUID)LOADED_IMAGE_PROTOCOL);

    return image ? image->DeviceHandle : NULL;
}

static EFI_STATUS open_root(EFI_FILE **root)
{
    static bool closes_on_leaving;
    EFI_STATUS status = EFI_SUCCESS;

    if (!closes_on_leaving)
        firmware_on_leaving(close_root);
    closes_on_leaving = true;
    if (!opened && was_unmounted)
        boot_services->ConnectController(own_device(), NULL, NULL, TRUE);
    if (!opened) {
        EFI_HANDLE device = own_device();
        EFI_FILE_IO_INTERFACE *volume =
            device ? find_protocol(device, (EFI_GUID)SIMPLE_FILE_SYSTEM_PROTOCOL) : NULL;

        if (volume)
            status = volume->OpenVolume(volume, &opened);
        else
            status = was_unmounted ? EFI_NO_MEDIA : EFI_UNSUPPORTED;
        if (EFI_ERROR(status))
            opened = NULL;
    }
    *root = opened;
    return status;
}

/* Firmware disconnects and connects the device in the same way when a medium is changed. */
void volume_unmount(void)
{
    if (!opened)
        return;
    close_root();
    boot_services->DisconnectController(own_device(), NULL, NULL);
    was_unmounted = true;
}

EFI_STATUS volume_open(const char *path, UINT64 mode, UINT64 attributes, EFI_FILE **file)
{
    CHAR16 wide[64] = {0};
    EFI_FILE *root;
    EFI_STATUS status = open_root(&root);

    for (size_t i = 0; path[i] && i < COUNT_OF(wide) - 1; i++)
        wide[i] = path[i] == '/' ? '\\' : (CHAR16)path[i];
    return EFI_ERROR(status) ? status : root->Open(root, file, wide, mode, attributes);
}

static EFI_STATUS touch(const char *path, UINT64 mode, UINT64 attributes)
{
    EFI_FILE *file;
    EFI_STATUS status = volume_open(path, mode, attributes, &file);

    if (!EFI_ERROR(status))
        file->Close(file);
    return status;
}

EFI_STATUS volume_make_folder(const char *path)
{
    return touch(path, VOLUME_CREATE, EFI_FILE_DIRECTORY);
}

bool volume_has(const char *path)
{
    return !EFI_ERROR(touch(path, EFI_FILE_MODE_READ, 0));
}

/* `move` is the file's Read or Write. Either may do less than it was asked, but not nothing. */
static EFI_STATUS move_in_pieces(EFI_FILE *file, EFI_FILE_READ move, char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        UINTN size = MIN(length - done, PIECE_BYTES);
        EFI_STATUS status = move(file, &size, bytes + done);

        if (EFI_ERROR(status) || size == 0)
            return EFI_ERROR(status) ? status : EFI_DEVICE_ERROR;
        done += size;
        watchdog_feed(0); /* A large record on a slow stick takes minutes. */
    }
    return EFI_SUCCESS;
}

static EFI_STATUS get_info(EFI_FILE *file, EFI_GUID kind, union info *info)
{
    UINTN size = sizeof *info;

    return file->GetInfo(file, &kind, &size, info);
}

EFI_STATUS volume_read(const char *path, size_t limit, struct text *content)
{
    union info info;
    EFI_FILE *file;
    EFI_STATUS status = volume_open(path, EFI_FILE_MODE_READ, 0, &file);

    *content = (struct text){0};
    if (EFI_ERROR(status))
        return status;
    status = get_info(file, (EFI_GUID)EFI_FILE_INFO_ID, &info);
    if (!EFI_ERROR(status)) {
        UINTN size = MIN(info.file.FileSize, limit);

        content->room = size + 1;
        content->bytes = allocate(content->room, 1);
        status = move_in_pieces(file, file->Read, content->bytes, size);
        content->length = EFI_ERROR(status) ? 0 : size;
    }
    file->Close(file);
    return status;
}

EFI_STATUS volume_write(EFI_FILE *file, uint64_t position, const char *bytes, size_t length)
{
    EFI_STATUS status = file->SetPosition(file, position);

    if (!EFI_ERROR(status))
        status = move_in_pieces(file, file->Write, (char *)bytes, length);
    return EFI_ERROR(status) ? status : file->Flush(file);
}

EFI_STATUS volume_resize(EFI_FILE *file, uint64_t bytes)
{
    EFI_GUID kind = EFI_FILE_INFO_ID;
    union info info;
    EFI_STATUS status = get_info(file, kind, &info);

    info.file.FileSize = bytes;
    if (!EFI_ERROR(status))
        status = file->SetInfo(file, &kind, info.file.Size, &info);
    return EFI_ERROR(status) ? status : file->Flush(file);
}

EFI_STATUS volume_save(const char *path, const struct text *content)
{
    EFI_FILE *file;
    EFI_STATUS status = volume_open(path, VOLUME_CREATE, 0, &file);
    union info info;

    if (EFI_ERROR(status))
        return status;
    status = volume_write(file, 0, content->bytes, content->length);
    if (!EFI_ERROR(status) && !EFI_ERROR(get_info(file, (EFI_GUID)EFI_FILE_INFO_ID, &info)) &&
        info.file.FileSize > content->length)
        status = volume_resize(file, content->length);
    file->Close(file);
    return status;
}

EFI_STATUS volume_free_bytes(uint64_t *bytes)
{
    union info info;
    EFI_FILE *root;
    EFI_STATUS status = open_root(&root);

    if (!EFI_ERROR(status))
        status = get_info(root, (EFI_GUID)EFI_FILE_SYSTEM_INFO_ID, &info);
    if (EFI_ERROR(status))
        return status;
    *bytes = info.volume.FreeSpace;
    return info.volume.ReadOnly ? EFI_WRITE_PROTECTED : EFI_SUCCESS;
}

/* Returns the number that a name spells, or 0 if it has anything but digits. */
static unsigned number_named(const CHAR16 *name)
{
    char narrow[256] = "";
    uint64_t number;

    for (size_t i = 0; i < sizeof narrow - 1 && name[i]; i++)
        narrow[i] = (char)MIN(name[i], '~');
    const char *rest = number_scan(narrow, 10, MAX_NUMBER, &number);
    return rest && !*rest ? (unsigned)number : 0;
}

unsigned volume_highest_number_below(const char *path, unsigned limit)
{
    unsigned highest = 0;
    union info entry;
    EFI_FILE *folder;

    if (EFI_ERROR(volume_open(path, EFI_FILE_MODE_READ, 0, &folder)))
        return 0;
    for (int count = 0; count < MAX_FOLDER_ENTRIES; count++) {
        UINTN size = sizeof entry;

        if (EFI_ERROR(folder->Read(folder, &size, &entry)) || size == 0)
            break;
        unsigned number = number_named(entry.file.FileName);
        if (number < limit)
            highest = MAX(highest, number);
    }
    folder->Close(folder);
    return highest;
}

unsigned volume_highest_number(const char *path)
{
    return volume_highest_number_below(path, MAX_NUMBER + 1);
}

const char *volume_explain(EFI_STATUS status)
{
    switch (status) {
    case EFI_WRITE_PROTECTED:
        return "the stick is read-only";
    case EFI_ACCESS_DENIED:
        return "the file or folder is marked read-only";
    case EFI_VOLUME_FULL:
        return "the stick is full";
    case EFI_MEDIA_CHANGED:
    case EFI_NO_MEDIA:
        return "the stick was pulled out";
    case EFI_TIMEOUT:
    case EFI_DEVICE_ERROR:
        return "the stick does not answer; it may have been pulled out";
    case EFI_VOLUME_CORRUPTED:
        return "the stick's file system is damaged";
    case EFI_UNSUPPORTED:
        return "the image was not started from a file system";
    default:
        return "the firmware refuses the file";
    }
}
