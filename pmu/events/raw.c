/* Parses raw events: perf's rHEX and cpu/TERM,.../, and msr:ADDRESS. */
#include "pmu/events/raw.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "pmu/base/bits.h"
#include "pmu/base/number.h"
#include "pmu/base/spelling.h"
#include "pmu/cpu/constraints.h"
#include "pmu/cpu/identity.h"
#include "pmu/cpu/select.h"

/* Other tools print selects with these bits set. They are ignored in a user's event, because the
 * code that programs a counter decides them. */
#define DRIVER_BITS (SELECT_USER | SELECT_RING0 | SELECT_INTERRUPT | SELECT_ENABLE)

enum action { SELECT, EVENT, UMASK, FILTER, COUNTER, ALONE };

static const struct term {
    const char *name;
    enum action action;
    uint64_t most;  /* The largest value. If it is 1, the value may be left out. */
    unsigned where; /* The select's bit, the set of filters, or the first counter. */
} terms[] = {
    {"event", EVENT, 0xfff, 0},
    {"umask", UMASK, 0xffff, 0},
    {"cmask", SELECT, 0xff, 24},
    {"inv", SELECT, 1, 23},
    {"edge", SELECT, 1, 18},
    {"any", SELECT, 1, 21},
    {"eq", SELECT, 1, 36},
    {"umask2", SELECT, 0xff, 40},
    {"in_tx", SELECT, 1, 32},
    {"in_tx_cp", SELECT, 1, 33},
    {"config", SELECT, UINT64_MAX, 0},
    {"config1", FILTER, UINT64_MAX, 0},
    {"offcore_rsp", FILTER, UINT64_MAX, OFFCORE_FILTERS},
    {"frontend", FILTER, UINT64_MAX, FRONTEND_FILTER},
    {"ldlat", FILTER, 0xffff, LATENCY_FILTER},
    {"msr_1a6", FILTER, UINT64_MAX, BIT(FILTER_1A6)},
    {"msr_1a7", FILTER, UINT64_MAX, BIT(FILTER_1A7)},
    {"msr_3f6", FILTER, UINT64_MAX, LATENCY_FILTER},
    {"msr_3f7", FILTER, UINT64_MAX, FRONTEND_FILTER},
    {"counter", COUNTER, 15, 0},
    {"fixed", COUNTER, 15, FIRST_FIXED},
    {"alone", ALONE, 1, 0},
};

static const struct unit {
    const char *prefix;
    unsigned core_type;
} units[] = {{"cpu/", 0}, {"cpu_core/", CORE_TYPE_BIG}, {"cpu_atom/", CORE_TYPE_ATOM}};

struct span {
    const char *start, *stop;
};

struct parser {
    struct pmu_raw *raw;
    uint32_t seen; /* A bitmap of the terms so far, by their index in `terms`. */
    bool has_event;
    char *error;
    size_t error_size;
};

__attribute__((format(printf, 2, 3))) static bool fail(const struct parser *parser,
                                                       const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(parser->error, parser->error_size, format, arguments);
    va_end(arguments);
    return false;
}

static int length_of(struct span span)
{
    return (int)(span.stop - span.start);
}

static struct span trimmed(const char *start, const char *stop)
{
    while (start < stop && (*start == ' ' || *start == '\t'))
        start++;
    while (start < stop && (stop[-1] == ' ' || stop[-1] == '\t'))
        stop--;
    return (struct span){start, stop};
}

static struct span whole(const char *text)
{
    return trimmed(text, text + strlen(text));
}

static bool equals(struct span span, const char *word)
{
    return strlen(word) == (size_t)length_of(span) &&
           strncasecmp(span.start, word, strlen(word)) == 0;
}

static bool has_hex_prefix(struct span span)
{
    return length_of(span) > 2 && strncasecmp(span.start, "0x", 2) == 0;
}

static bool parse_number(struct span span, unsigned base, uint64_t *value)
{
    if (has_hex_prefix(span)) {
        span.start += 2;
        base = 16;
    }
    return number_scan(span.start, base, UINT64_MAX, value) == span.stop;
}

static bool apply(struct parser *parser, const struct term *term, uint64_t value)
{
    struct pmu_request *request = &parser->raw->request;

    parser->has_event |= term->action == EVENT || (term->action == COUNTER && term->where) ||
                         (term->action == SELECT && !term->where);
    switch (term->action) {
    case SELECT:
        request->config |= value << term->where & ~DRIVER_BITS;
        break;
    case EVENT:
        request->config |= CODE(value, 0);
        request->amd_event = value > 0xff;
        break;
    case UMASK:
        request->config |= CODE(0, value & 0xff) | UMASK2(value >> 8);
        break;
    case FILTER:
        if (request->has_filter)
            return fail(parser, "an event takes one filter, and `%s` is a second", term->name);
        request->has_filter = true;
        request->filter = value;
        request->filters = (uint8_t)term->where;
        break;
    case COUNTER:
        if (request->counters)
            return fail(parser, "an event takes `counter` or `fixed`, not both");
        request->counters = BIT((term->where + value) % 64);
        break;
    case ALONE:
        request->alone = value;
        break;
    }
    return true;
}

static bool take_label(struct parser *parser, struct span value)
{
    if (length_of(value) >= 2 && value.start[0] == '\'' && value.stop[-1] == '\'')
        value = (struct span){value.start + 1, value.stop - 1};
    if (!length_of(value) || parser->raw->label[0])
        return fail(parser, "`name` needs one value, as in name=my_event");
    snprintf(parser->raw->label, sizeof parser->raw->label, "%.*s", length_of(value), value.start);
    return true;
}

static bool parse_term(struct parser *parser, struct span text)
{
    const char *sign = text.start;
    const struct term *term = terms;
    struct span name, value;
    uint64_t number = 1;

    while (sign < text.stop && *sign != '=')
        sign++;
    name = trimmed(text.start, sign);
    value = trimmed(sign < text.stop ? sign + 1 : sign, text.stop);
    if (equals(name, "name"))
        return take_label(parser, value);
    while (term < terms + LENGTH(terms) && !equals(name, term->name))
        term++;
    if (term == terms + LENGTH(terms))
        return fail(parser,
                    "unknown term `%.*s` in a raw event; the usual ones are event, umask, cmask, "
                    "inv, edge, any, offcore_rsp, frontend and name",
                    length_of(name), name.start);
    if (has_bit(parser->seen, (unsigned)(term - terms)))
        return fail(parser, "`%s` is given twice in a raw event", term->name);
    parser->seen |= BIT(term - terms);
    if ((sign < text.stop || term->most > 1) &&
        (!parse_number(value, 10, &number) || number > term->most))
        return fail(parser, "`%s` needs a number up to 0x%llx (hex starts with 0x), not `%.*s`",
                    term->name, (unsigned long long)term->most, length_of(value), value.start);
    return apply(parser, term, number);
}

static bool parse_terms(struct parser *parser, const char *text)
{
    const char *start = text, *c = text;

    for (bool quoted = false; *c; c++) {
        quoted ^= *c == '\'';
        if (quoted || (*c != ',' && *c != '/'))
            continue;
        if (length_of(trimmed(start, c)) && !parse_term(parser, trimmed(start, c)))
            return false;
        start = c + 1;
        if (*c == '/')
            break;
    }
    if (!*c)
        return fail(parser, "a raw event must end with `/`, as in cpu/event=0xc0,umask=0/");
    if (c[1])
        return fail(parser, "nothing may follow the last `/` of a raw event, but `%s` does", c + 1);
    return parser->has_event || fail(parser, "a raw event needs `event=` or `fixed=`");
}

static const struct unit *find_unit(const char *text)
{
    for (size_t i = 0; i < LENGTH(units); i++)
        if (strncasecmp(text, units[i].prefix, strlen(units[i].prefix)) == 0)
            return &units[i];
    return NULL;
}

bool pmu_is_name_in_unit(const char *text, unsigned *core_type)
{
    const struct unit *unit = find_unit(text);
    const char *name = unit ? text + strlen(unit->prefix) : "", *end = strchr(name, '/');

    if (!end || end == name || end[1] || strchr(name, '=') || strchr(name, ','))
        return false;
    for (size_t i = 0; i < LENGTH(terms); i++)
        if (equals(trimmed(name, end), terms[i].name))
            return false;
    *core_type = unit->core_type;
    return true;
}

static bool is_msr(const char *text)
{
    return strncasecmp(text, "msr:", 4) == 0;
}

/* No vendor's event name is an R followed only by hex digits, or an R followed by a digit, so
 * such text can only be a raw event. */
bool pmu_looks_raw(const char *text)
{
    uint64_t ignored;

    if (lower_case(text[0]) == 'r')
        return (text[1] >= '0' && text[1] <= '9') || parse_number(whole(text + 1), 16, &ignored);
    return is_msr(text) || find_unit(text);
}

bool pmu_parse_raw(const char *text, struct pmu_raw *raw, char *error, size_t error_size)
{
    struct parser parser = {.raw = raw, .error_size = error_size};
    const struct unit *unit = find_unit(text);
    uint64_t number;

    parser.error = error;
    memset(raw, 0, sizeof *raw);
    if (unit) {
        raw->core_type = unit->core_type;
        return parse_terms(&parser, text + strlen(unit->prefix));
    }
    if (is_msr(text)) {
        if (!has_hex_prefix(whole(text + 4)) || !parse_number(whole(text + 4), 16, &number) ||
            number > UINT32_MAX)
            return fail(&parser, "`%s` needs a 32-bit address in hex, as in msr:0x611", text);
        raw->is_msr = true;
        raw->msr = (uint32_t)number;
        return true;
    }
    if (!parse_number(whole(text + 1), 16, &number))
        return fail(&parser, "`%s` is not `r` and up to 16 hex digits, as in r01d1", text);
    raw->request.config = number & ~DRIVER_BITS;
    return true;
}
