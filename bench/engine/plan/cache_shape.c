/* The plan keys `l1d` and `llc`. */
#include "engine/plan/cache_shape.h"

#include "engine/base/list.h"
#include "engine/plan/sweep.h"

#define MOST_BYTES (1 << 30)
#define MOST_WAYS 64

bool cache_shape_parse(const char *text, struct cache_shape *shape, struct error *error)
{
    int64_t bytes, ways = shape->ways;
    char item[MAX_ITEM];

    list_next(&text, item);
    if (!number_parse_between(item, MODEL_LINE_BYTES, MOST_BYTES, &bytes, error))
        return error_locate(error, "the size");
    if (list_next(&text, item) && !number_parse_between(item, 1, MOST_WAYS, &ways, error))
        return error_locate(error, "the ways");
    if (list_next(&text, item))
        return error_set(error, "write a size and perhaps the ways, as in 48K, 12");
    if (bytes % (ways * MODEL_LINE_BYTES) != 0)
        return error_set(error, "%lld bytes do not make %lld ways of whole %d-byte lines",
                         (long long)bytes, (long long)ways, MODEL_LINE_BYTES);
    *shape = (struct cache_shape){(uint64_t)bytes, (unsigned)ways};
    return true;
}
