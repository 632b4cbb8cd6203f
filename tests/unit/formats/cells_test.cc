#include <random>

#include "formats/reading.h"
#include "formats/rules/rules_reader.h"
#include "formats/text/date_reader.h"
#include "formats/text/fields.h"
#include "formats/text/number_reader.h"
#include "formats/text/units.h"

namespace nightjar {
namespace {

TEST_CASE("spellings of a number") {
  const auto read = [](std::string_view text) { return NumberReader("", NumberReader::Habit::kNone).Read(text, 1); };
  for (const std::string_view text : {"1234567.5", "1,234,567.5", "1.234.567,5", "1 234 567,5", "1\u202F234\u202F567,5",
                                      "1'234'567.5", "12,34,567.5", "+1234567,50", "1,2345675E+06"}) {
    CAPTURE(text);
    CHECK(read(text) == 1234567.5);
  }
  CHECK(read("−0,125") == -0.125);
  for (const std::string_view text :
       {"1,23,4", "1.2.3", "12 ms", "5%", "0x10", "--1", "+-1", "1e", "1e999", ".", "1 2"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(read(text), InputError);
  }
}

TEST_CASE("the quick path for short decimals rounds as the library does") {
  std::mt19937_64 random(3);
  NumberReader numbers("point", NumberReader::Habit::kNone);
  for (int round = 0; round < 20000; ++round) {
    std::string text = std::to_string(random()).substr(0, 1 + random() % 17);
    if (round % 8 != 0) text.insert(random() % (text.size() + 1), ".");
    CAPTURE(text);
    REQUIRE(numbers.Read(text, 1) == std::stod(text));
  }
}

TEST_CASE("spellings of a time") {
  for (const std::string_view text : {"2026-05-14T15:30:00.123Z",
                                      "2026-05-14 17:30:00 +0200",
                                      "2026/5/14 15:30",
                                      "14.05.2026 15:30",
                                      "5/14/26 15:30",
                                      "202605141530",
                                      "5/14/2026 3:30:00\u202FPM",
                                      "14-May-2026 15:30",
                                      "May 14th, 2026 at 3:30 p.m.",
                                      "14 May 2026, 15:30 UTC",
                                      "Thu, 14 May 2026 10:30:00 -0500",
                                      "Thu May 14 17:30:00 2026 +0200",
                                      "Thu May 14 15:30:00 UTC 2026",
                                      "Thu May 14 2026 17:30:00 GMT+0200 (CEST)",
                                      "2026-05-14 15:30:00 +0000 UTC",
                                      "20260514T153000Z",
                                      "20260514153000",
                                      "1778772600",
                                      "1778772600000",
                                      "46156.6458333"}) {
    CAPTURE(text);
    CHECK(ReadLoneTime(text) == MakeTime(2026, 5, 14, 15, 30));
  }
  CHECK(ReadLoneTime("04.05.2026 12:05 AM") == MakeTime(2026, 5, 4, 0, 5));
  for (const std::string_view text :
       {"yesterday", "2026-02-30", "2026-05-14 25:00", "2026-05-14 15:30 EST", "12.5", "1.78E+09", "01/02/2026",
        "26-05-14", "26/05/14", "26.05.14", "2026051415", "2605141530", "14 Mai 2026", "15:30"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(ReadLoneTime(text), InputError);
  }
}

TEST_CASE("spellings of a PR's number") {
  for (const std::string_view text : {"1234", "#1234", "1,234", "1.234", "1234.0", "1234,00"}) {
    CAPTURE(text);
    CHECK(ReadCount(text) == 1234);
  }
  CHECK(ReadCount("0") == std::nullopt);
  for (const std::string_view text : {"-1", "1.5", "2147483648", "x"}) CHECK_THROWS_AS(ReadCount(text), InputError);
}

TEST_CASE("each unit has a base, a factor and perhaps a direction") {
  using enum Direction;
  const std::vector<std::pair<std::string_view, Unit>> cases = {
      {"us", {"ns", 1e3, kLower}},
      {"Seconds", {"ns", 1e9, kLower}},
      {"ms/op", {"ns", 1e6, kLower}},
      {"ns/elem", {"ns/items", 1, kLower}},
      {"KiB", {"B", 1024, kLower}},
      {"allocs/op", {"allocs", 1, kLower}},
      {"MB/s", {"B/s", 1e6, kHigher}},
      {"Mb/s", {"B/s", 125000, kHigher}},
      {"ops/ms", {"ops/s", 1e3, kHigher}},
      {"iter/sec", {"ops/s", 1, kHigher}},
      {"requests per minute", {"req/s", 1.0 / 60, kHigher}},
      {"logs/sec", {"logs/s", 1, kHigher}},
      {"errors/s", {"errors/s", 1, kLower}},
      {"timeouts/s", {"timeouts/s", 1, kLower}},
      {"faults/sec", {"faults/s", 1, kLower}},
      {"err/s", {"err/s", 1, kLower}},
      {"failed requests/s", {"failed requests/s", 1, kLower}},
      {"cache-misses/op", {"cache-misses/ops", 1, kLower}},
      {"rows processed/s", {"rows processed/s", 1, kHigher}},
      {"slow queries/s", {"slow queries/s", 1, kUnknown}},
      {"wakeups/s", {"wakeups/s", 1, kUnknown}},
      {"orders/s", {"orders/s", 1, kHigher}},
      {"instructions/cycle", {"instructions/cycles", 1, kHigher}},
      {"B/cycle", {"B/cycles", 1, kHigher}},
      {"cycles/B", {"cycles/B", 1, kLower}},
      {"B/row", {"B/row", 1, kLower}},
      {"MB/J", {"B/J", 1e6, kUnknown}},
      {"hours/failure", {"ns/errors", 3600e9, kUnknown}},
      {"us/s", {"ns/s", 1e3, kUnknown}},
      {"hits/op", {"hits/ops", 1, kUnknown}},
      {"%", {"%", 1, kUnknown}},
      {"", {"", 1, kUnknown}},
  };
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    const Unit unit = ParseUnit(entry.first);
    CHECK(unit.base == entry.second.base);
    CHECK(unit.factor == doctest::Approx(entry.second.factor));
    CHECK(unit.direction == entry.second.direction);
    // What `convert` prints must read back unchanged.
    CHECK(ParseUnit(unit.base).base == unit.base);
    CHECK(ParseUnit(unit.base).factor == 1);
  }
}

TEST_CASE("a metric's name that speaks against its unit leaves the direction unknown") {
  CHECK(SamplesIn("scenario,metric,value,unit\na,error_rate,1,req/s\na,allocRate,1,B/s\na,uptime,1,ns\n"
                  "a,mem_free,1,B\na,default_rate,1,req/s\na,error_delay,1,ns\n") ==
        "a error_rate=1 req/s\na allocRate=1 B/s\na uptime=1 ns\na mem_free=1 B\n"
        "a default_rate=1 req/s higher\na error_delay=1 ns lower\n");
}

TEST_CASE("the generic rules give a name a direction only where it is plain") {
  const Rules generic = ReadRules("generic");
  const auto check = [&](Direction expected, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      CAPTURE(name);
      CHECK(generic.DirectionOf(name, Direction::kUnknown) == expected);
    }
  };
  check(Direction::kLower, {"time", "startupTime", "time_per_op_ms", "failover_time", "peak_bytes", "latency_per_op"});
  check(Direction::kHigher, {"ops_per_ms", "requests_per_us", "ops_per_second", "read_rps", "throughput_mb"});
  check(Direction::kUnknown, {"uptime", "uptime_seconds", "idle_time", "free_bytes", "faults_per_ms", "rows_per_mb",
                              "ops_per_search", "failed_rps", "latency_at_1000_rps", "throughput_test_time"});
  check(Direction::kLower, {"Read P99 Ms", "Peak Mem GB", "read-p99 (µs)", "readP99Ms"});
  check(Direction::kHigher, {"ops/ms", "Requests/s", "Read RPS"});
  check(Direction::kUnknown, {"Free Mem GB", "rows/ms", "Failed RPS", "idle_cpu_time"});
  CHECK(generic.FindMetric("ops_per_ms")->unit.empty());
}

}  // namespace
}  // namespace nightjar
