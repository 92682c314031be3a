/* The firmware's tables, and the services that many files use. Firmware must not be called inside
 * the quiet window (x86/window.h). */
#ifndef EFI_BASE_FIRMWARE_H
#define EFI_BASE_FIRMWARE_H

#include <efi.h>

extern EFI_SYSTEM_TABLE *system_table;
extern EFI_BOOT_SERVICES *boot_services;
extern EFI_HANDLE own_image;

/* Sets the three variables above, and stops the watchdog that would reset the machine five minutes
 * into a run. */
void firmware_adopt(EFI_HANDLE image, EFI_SYSTEM_TABLE *system);
/* Returns the protocol on `handle`, or on any handle if that is NULL. Returns NULL if it is
 * absent. */
void *find_protocol(EFI_HANDLE handle, EFI_GUID guid);
/* Returns all handles that have a protocol. The caller frees the array with release(). */
EFI_HANDLE *find_handles(EFI_GUID guid, UINTN *count);
/* Waits for that long. */
void pause_ms(unsigned milliseconds);

#endif
