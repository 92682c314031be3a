// Five real workloads, for barecycle and, with -DFOR_CALLGRIND, as a program that calls one of
// them a number of times. All but snappy and SQLite allocate from an arena, so that the heaps do
// not differ.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <rapidjson/document.h>
#include <snappy.h>
#include <sqlite3.h>
#include <string>
#include <zlib.h>

namespace
{
constexpr size_t TEXT_BYTES = 1 << 20, NUMBERS = 100000;

uint64_t next(uint64_t &state)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 33;
}

struct Input {
    std::string json = "[";
    uint32_t numbers[NUMBERS], sorted[NUMBERS];
    alignas(64) unsigned char arena[16 << 20];

    Input()
    {
        uint64_t state = 1;

        while (json.size() < TEXT_BYTES)
            json += "{\"id\":" + std::to_string(next(state) % 100000) + ",\"name\":\"user" +
                    std::to_string(next(state) % 977) +
                    "\",\"score\":" + std::to_string(next(state) % 1000) +
                    ".25,\"tags\":[true,null]},";
        json.back() = ']';
        for (auto &number : numbers)
            number = next(state);
    }
};

void *take(void *top, unsigned count, unsigned size)
{
    auto &at = *static_cast<unsigned char **>(top);
    void *block = at;

    at += (size_t{count} * size + 63) & ~size_t{63};
    return block;
}
} // namespace

extern "C" __attribute__((noinline)) size_t work_zlib(Input &input)
{
    unsigned char *top = input.arena + 2 * TEXT_BYTES;
    z_stream stream{};

    stream.zalloc = take;
    stream.zfree = [](void *, void *) {};
    stream.opaque = &top;
    deflateInit(&stream, Z_DEFAULT_COMPRESSION);
    stream.next_in = reinterpret_cast<Bytef *>(input.json.data());
    stream.avail_in = TEXT_BYTES;
    stream.next_out = input.arena;
    stream.avail_out = 2 * TEXT_BYTES;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return stream.total_out;
}

extern "C" __attribute__((noinline)) size_t work_snappy(Input &input)
{
    char *packed = reinterpret_cast<char *>(input.arena);
    size_t bytes;

    snappy::RawCompress(input.json.data(), TEXT_BYTES, packed, &bytes);
    return snappy::RawUncompress(packed, bytes, packed + 2 * TEXT_BYTES) ? bytes : 0;
}

extern "C" __attribute__((noinline)) size_t work_json(Input &input)
{
    using Pool = rapidjson::MemoryPoolAllocator<>;
    constexpr size_t half = sizeof input.arena / 2;
    Pool values(input.arena, half), stack(input.arena + half, half);
    rapidjson::GenericDocument<rapidjson::UTF8<>, Pool, Pool> document(&values, 1 << 20, &stack);

    return document.Parse(input.json.c_str()).Size();
}

extern "C" __attribute__((noinline)) size_t work_sort(Input &input)
{
    std::memcpy(input.sorted, input.numbers, sizeof input.sorted);
    std::sort(input.sorted, input.sorted + NUMBERS);
    return input.sorted[NUMBERS / 2];
}

extern "C" __attribute__((noinline)) size_t work_sqlite(Input &)
{
    sqlite3 *database;

    sqlite3_open(":memory:", &database);
    int status = sqlite3_exec(
        database,
        "create table t(id integer primary key, name text, score integer);"
        "create index by_name on t(name);"
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < 2000)"
        "  insert into t select i, 'user' || (i * 7919 % 977), i * 31 % 1000 from n;"
        "select name, sum(score) from t group by name order by 2;",
        nullptr, nullptr, nullptr);
    sqlite3_close(database);
    return status == SQLITE_OK;
}

#ifdef FOR_CALLGRIND
int main(int, char **argv)
{
    auto *input = new Input;
    std::string name = argv[1];
    auto work = name == "zlib"     ? work_zlib
                : name == "snappy" ? work_snappy
                : name == "json"   ? work_json
                : name == "sort"   ? work_sort
                                   : work_sqlite;

    for (int call = std::stoi(argv[2]); call > 0; call--)
        if (work(*input) == 0)
            return 1;
}
#else
#include <barecycle.h>

#define WORKLOAD(name)                             \
    BC_BENCH(name)                                 \
    {                                              \
        auto *input = new Input;                   \
        BC_LOOP BC_CHECK(work_##name(*input) > 0); \
    }
WORKLOAD(zlib)
WORKLOAD(snappy)
WORKLOAD(json)
WORKLOAD(sort)
WORKLOAD(sqlite)
#endif
