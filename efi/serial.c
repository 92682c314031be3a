/* The record's mirror on the first serial port that firmware offers. */
#include "firmware.h"

#define MOST_FAILURES 5

bool serial_wanted = true;

static bool send(SERIAL_IO_INTERFACE *port, const char *bytes, size_t length)
{
    UINTN size = length;

    return !EFI_ERROR(port->Write(port, &size, (void *)bytes));
}

/* The console may be on the same port, so the line gets a row of its own. */
void serial_send_line(const char *line, size_t length)
{
    static unsigned
        failures; /* In a row. Each write to a port that is stuck waits for a timeout. */
    SERIAL_IO_INTERFACE *port = find_protocol(NULL, (EFI_GUID)SERIAL_IO_PROTOCOL);

    if (!port || !serial_wanted || failures == MOST_FAILURES)
        return;
    bool sent = send(port, "\r\n", 2) && send(port, line, length - 1) && send(port, "\r\n", 2);
    failures = sent ? 0 : failures + 1;
}

void report_error(enum outcome outcome, const char *message)
{
    struct text line = {0};

    console_say("barecycle: %s", message);
    json_open(&line, NULL, '{');
    json_string(&line, "type", "error");
    json_integer(&line, "status", outcome);
    json_string(&line, "message", message);
    record_close(&line);
    serial_send_line(line.bytes, line.length);
    text_free(&line);
}
