#include "formats/reading.h"

namespace nightjar {
namespace {

TEST_CASE("Google Benchmark: repetitions are samples, and aggregates are not") {
  CHECK(SamplesIn(R"({"context": {}, "benchmarks": [
      {"name": "A/8", "run_type": "iteration", "iterations": 9, "real_time": 1500, "time_unit": "us"},
      {"name": "A/8", "run_type": "iteration", "real_time": 2, "time_unit": "ms"},
      {"name": "A/8_median", "run_name": "A/8", "run_type": "aggregate", "aggregate_name": "median", "real_time": 7},
      {"name": "A_BigO", "run_name": "A", "run_type": "aggregate", "aggregate_name": "BigO", "real_coefficient": 7},
      {"name": "A_RMS", "run_name": "A", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 7},
      {"name": "Old", "real_time": 3}, {"name": "Old_stddev", "real_time": 7}]})") ==
        "A/8 time=1500000 ns lower\nA/8 time=2000000 ns lower\nOld time=3 ns lower\n");
}

TEST_CASE("Google Benchmark: with aggregates alone, the median stands in") {
  CHECK(SamplesIn(R"({"benchmarks": [
      {"name": "A_mean", "run_name": "A", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 7},
      {"name": "A_median", "run_name": "A", "run_type": "aggregate", "aggregate_name": "median", "real_time": 5}]})") ==
        "A time=5 ns lower\n");
}

TEST_CASE("Google Benchmark: counters, NaN, errors and skips") {
  CHECK(SamplesIn(R"({"context": {}, "benchmarks": [
      {"name": "A", "real_time": 2, "cpu_time": 1, "bytes_per_second": 9, "hits": 4, "a": NaN, "b": -Infinity},
      {"name": "B", "error_occurred": true, "real_time": 0}, {"name": "B", "error_occurred": true, "real_time": 0},
      {"name": "C", "skipped": true, "real_time": 0}]})") ==
        "A time=2 ns lower\nA cpu_time=1 ns lower\nA bytes_per_second=9 B/s higher\nA hits=4\n"
        "B benchmark_errors=1 lower\n");
}

TEST_CASE("a tool's own date and commit never win over the user's") {
  const std::string text = R"({"datetime": "2026-05-04T03:00:00.5+00:00", "commit_info": {"id": "1234567"},
      "benchmarks": [{"name": "x[10]", "fullname": "t.py::x[10]", "stats": {"mean": 9, "median": 0.5}}]})";
  ReadOptions options = ForCommit();
  CHECK(SamplesIn(text) == "t.py::x[10] time=500000000 ns lower\n");
  CHECK(ReadResults(text, options).runs.at(0).commit == "abcdef1");
  CHECK(ReadResults(text, options).runs.at(0).time == MakeTime(2026, 5, 4, 3));
  options.defaults.time = 99;
  CHECK(ReadResults(text, options).runs.at(0).time == 99);
  CHECK_HOLDS(Refusal(text, {.name = "in"}), "in: no commit is named");
}

TEST_CASE("JMH: parameters belong to the name, and the mode gives the direction") {
  CHECK(SamplesIn(R"([
      {"benchmark": "a.B.c", "mode": "thrpt", "threads": 4, "params": {"size": "10", "kind": "x"},
       "primaryMetric": {"score": 5, "scoreUnit": "ops/ms"},
       "secondaryMetrics": {"·gc.alloc.rate": {"score": 9, "scoreUnit": "MB/sec"},
                            "·gc.alloc.rate.norm": {"score": 16, "scoreUnit": "B/op"}}},
      {"benchmark": "a.B.c", "mode": "avgt", "threads": 1, "primaryMetric": {"score": 2, "scoreUnit": "us/op"}},
      {"benchmark": "a.B.c", "mode": "ss", "primaryMetric": {"score": 3, "scoreUnit": "us/op"}},
      {"benchmark": "a.B.d", "mode": "avgt", "primaryMetric": {"score": "NaN", "scoreUnit": "us/op"}}])") ==
        "a.B.c/kind=x,size=10,threads=4 throughput=5000 ops/s higher\n"
        "a.B.c/kind=x,size=10,threads=4 gc.alloc.rate.norm=16 B lower\n"
        "a.B.c time=2000 ns lower\na.B.c/mode=ss time=3000 ns lower\n");
}

TEST_CASE("hyperfine: parameters under one name, and a command that failed") {
  CHECK(SamplesIn(R"({"results": [
      {"command": "pack", "mean": 9, "median": 0.25, "parameters": {"level": "1"}, "exit_codes": [0, 0]},
      {"command": "pack", "mean": 0.5, "parameters": {"level": "9"}},
      {"command": "cd x\nmake", "median": 0.001, "exit_codes": [0, 2]},
      {"command": "killed", "median": 0.001, "exit_codes": [null]}]})") ==
        "pack/level=1 time=250000000 ns lower\npack/level=9 time=500000000 ns lower\n"
        "cd x make benchmark_errors=1 lower\nkilled benchmark_errors=1 lower\n");
}

TEST_CASE("BMF and cargo-criterion") {
  CHECK(SamplesIn(R"({"a": {"latency": {"value": 5, "lower_value": 1}, "score": {"value": 2},
                            "throughput": {"value": 7}}})") ==
        "a time=5 ns lower\na score=2\na throughput=7 ops/s higher\n");
  CHECK(SamplesIn(R"({"reason": "benchmark-complete", "id": "g/a", "typical": {"estimate": 5, "unit": "ns"}}
                     {"reason": "group-complete", "benchmarks": ["g/a"]})") == "g/a time=5 ns lower\n");
}

TEST_CASE("custom JSON: units, null and numbers in quotes") {
  CHECK(SamplesIn(R"([{"name": "a", "unit": "ms", "value": "1,5"}, {"name": "b", "unit": "req/s", "value": 70},
      {"name": "c", "unit": "ms", "value": null}, {"name": "d", "unit": "points", "value": 3}])") ==
        "a time=1500000 ns lower\nb throughput=70 req/s higher\nd value=3 points\n");
  CHECK_HOLDS(Refusal(R"([{"name": "a", "unit": "ms", "value": 1}, {"name": "a", "unit": "MB", "value": 1}])"),
              "in: at [1]: \"time\" of \"a\" has the unit \"MB\" here");
  CHECK(Refusal(R"([{"name": "a", "value": "fast"}])") == "in: at [0].value: \"fast\" is not a number");
  CHECK_HOLDS(Refusal(R"([{"name": "a", "value": "1,234"}])"), "ambiguous");
}

TEST_CASE("custom JSON: a line break in a name, and a statistic in a unit") {
  CHECK(
      SamplesIn(
          R"json([{"name": "a\r\n  b", "unit": "median ms", "value": 2}, {"name": "a b", "unit": "ms (p95)", "value": 3},
      {"name": "c", "unit": "MS/s", "value": 4}, {"name": "d", "unit": "avg score", "value": 5}])json") ==
      "a b time=2000000 ns lower\na b time=3000000 ns lower\nc throughput=4000000 samples/s higher\nd value=5 avg "
      "score\n");
}

TEST_CASE("custom JSON: extra tells benchmarks apart, unless it reports on the measurement") {
  CHECK(
      SamplesIn(
          R"([{"name": "a", "value": 1, "extra": "RFC 3164\nmean: 1.5"}, {"name": "a", "value": 2, "extra": "RFC 5424"},
      {"name": "b", "value": 3, "extra": "alone"}])") == "a (RFC 3164) value=1\na (RFC 5424) value=2\nb value=3\n");
  for (const std::string_view extra : {"{} times\\n4 procs", "iterations: {}", "avg=5.{} ms", "run {}"}) {
    const auto bench = [&](int n) {
      return fmt::format(R"({{"name": "a", "value": {}, "extra": "{}"}})", n, fmt::format(fmt::runtime(extra), n));
    };
    const Results repeated = ReadResults(fmt::format("[{},{}]", bench(1), bench(2)), ForCommit());
    CHECK(SampleLines(repeated) == "a value=1\na value=2\n");
    CHECK_HOLDS(repeated.warnings.at(0), "share the name \"a\"");
  }
}

TEST_CASE("data.js: the suite's direction does not hold against a unit's") {
  const Results results = ReadResults(R"({"entries": {
      "A": [{"commit": {"id": "1111111"}, "tool": "customSmallerIsBetter", "benches": [
          {"name": "received", "value": 7, "unit": "logs/sec"}, {"name": "alloc rate", "value": 8, "unit": "B/s"}]}],
      "B": [{"commit": {"id": "1111111"}, "tool": "customBiggerIsBetter", "benches": [
          {"name": "start", "value": 1, "unit": "ns"}, {"name": "uptime", "value": 2, "unit": "ns"}]}]}})",
                                      ForCommit());
  CHECK(SampleLines(results) ==
        "received throughput=7 logs/s\nalloc rate throughput=8 B/s lower\nstart time=1 ns\nuptime time=2 ns higher\n");
  CHECK_HOLDS(results.warnings.at(0), "does not hold for its results in \"logs/sec\"");
}

TEST_CASE("data.js: only a name that counts faults makes a rate better when lower") {
  const auto direction = [](std::string_view name, std::string_view unit) {
    const std::string bench = fmt::format(R"({{"name": "{}", "value": 1, "unit": "{}"}})", name, unit);
    const std::string entry = R"({"commit": {"id": "1111111"}, "tool": "customSmallerIsBetter", "benches": [)" + bench;
    return ReadResults(R"({"entries": {"A": [)" + entry + "]}]}}", ForCommit()).series.at(0).direction;
  };
  for (const std::string_view name : {"drop table", "cache miss lookup", "alloc small", "parse error"}) {
    CHECK(direction(name, "ops/s") == Direction::kUnknown);
  }
  for (const std::string_view name : {"dropped logs", "cache misses", "error rate"}) {
    CHECK(direction(name, "ops/s") == Direction::kLower);
  }
  for (const std::string_view unit : {"GFLOPS", "img/sec/gpu"}) CHECK(direction("a", unit) == Direction::kUnknown);
  for (const std::string_view unit : {"errors/s", "wakeups/s", "%"}) CHECK(direction("a", unit) == Direction::kLower);
}

TEST_CASE("data.js: an extra names a benchmark only if it comes again") {
  const auto history = [](std::string_view third, std::string_view fourth) {
    constexpr std::string_view kEntry = R"({{"commit": {{"id": "{}"}}, "benches": [
        {{"name": "a", "value": 1, "extra": "{}"}}, {{"name": "a", "value": 1, "extra": "{}"}}]}})";
    return ReadResults(fmt::format(R"({{"entries": {{"A": [{}, {}]}}}})", fmt::format(kEntry, "1111111", "n=1", "n=2"),
                                   fmt::format(kEntry, "2222222", third, fourth)),
                       ForCommit());
  };
  CHECK(history("n=1", "n=2").series.size() == 2);
  CHECK(history("n=1", "n=2").warnings.empty());
  CHECK(history("n=3", "n=4").series.size() == 1);
  const std::string one_run =
      R"([{"name": "a", "value": 1, "extra": "n=1"}, {"name": "a", "value": 1, "extra": "n=2"}])";
  CHECK_HOLDS(ReadResults(one_run, ForCommit()).warnings.at(0), "keep that the same in each run");
}

TEST_CASE("vitest: a file that gave nothing is named") {
  CHECK_HOLDS(ReadResults(R"({"files": [{"filepath": "a.bench.js", "groups": []}]})", ForCommit()).warnings.at(0),
              "\"a.bench.js\" gave no results");
}

TEST_CASE("Google Benchmark: two registrations of one name are two series") {
  for (const auto& [first, second] : {std::pair(R"("family_index": 0)", R"("family_index": 1)"),
                                      {R"("per_family_instance_index": 0)", R"("per_family_instance_index": 1)"},
                                      {R"("repetition_index": 0)", R"("repetition_index": 0)"}}) {
    const Results results = ReadResults(
        fmt::format(
            R"({{"benchmarks": [{{"name": "A", "real_time": 10, {}}}, {{"name": "A", "real_time": 900, {}}}]}})", first,
            second),
        ForCommit());
    CHECK(SampleLines(results) == "A time=10 ns lower\nA#2 time=900 ns lower\n");
    CHECK_HOLDS(results.warnings.at(0), "only their order tells apart the benchmarks named \"A\"");
  }
  CHECK(SamplesIn(R"({"benchmarks": [{"name": "A", "real_time": 1, "repetition_index": 0},
      {"name": "A", "real_time": 2, "repetition_index": 1}]})") == "A time=1 ns lower\nA time=2 ns lower\n");
}

TEST_CASE("asv: parameters, types, skips and failures") {
  const Results results = ReadResults(Seed("asv/v2.json"), ForCommit());
  CHECK(SampleLines(results) ==
        "io.Read.time_csv(1, 'a') on py3.12 time=500000000 ns lower\n"
        "io.Read.time_csv(1, <function f>) on py3.12 time=250000000 ns lower\n"
        "io.Read.time_csv(2, <function f>) on py3.12 benchmark_errors=1 lower\n"
        "io.mem_frame on py3.12 size=64 B lower\nio.peakmem_load on py3.12 peak_memory=2048 B lower\n"
        "io.renamed on py3.12 time=2000000000 ns lower\nio.time_broken on py3.12 benchmark_errors=1 lower\n"
        "time_suite.track_rows on py3.12 rows=7\n");
  CHECK(results.runs.at(0).commit == "1234567abc");
  CHECK(results.runs.at(0).time == MakeTime(2026, 5, 4, 3));
  const std::string dated_in_seconds = R"({"commit_hash": "1234567", "date": 1777863600, "results": {"a": 1}})";
  CHECK_FALSE(ReadResults(dated_in_seconds, ForCommit()).runs.at(0).time);
  CHECK(SamplesIn(Seed("asv/v1.json")) ==
        "a.time_bare time=500000000 ns lower\na.time_failed benchmark_errors=1 lower\n"
        "a.time_sized(1) time=1000000000 ns lower\na.time_sized(2) time=2000000000 ns lower\n");
  CHECK(Refusal(R"({"commit_hash": "1234567", "results": {"a": {"params": [["1"]], "result": [1, 2]}}})") ==
        "in: at .results.a: has 2 results, but its parameters make 1");
}

TEST_CASE("BenchmarkDotNet: jobs, memory and failures") {
  CHECK(SamplesIn(Seed("benchmark_dotnet/jobs.json")) ==
        "Runtime=.NET 8.0/App.Hash.Sum(N: 4) time=20.5 ns lower\nRuntime=.NET 8.0/App.Hash.Sum(N: 4) allocated_bytes=0 "
        "B lower\n"
        "Fast/App.Hash.Sum(N: 4) time=10 ns lower\nFast/App.Hash.Sum(N: 4) Native Code Size=96 B lower\n"
        "Hash.Old(N=1) time=7 ns lower\nApp.Hash.Throws benchmark_errors=1 lower\n");
}

TEST_CASE("pyperf: the median of all runs' values, without warm-ups") {
  const Results results = ReadResults(Seed("pyperf/suite.json"), ForCommit());
  CHECK(SampleLines(results) == "loads time=2000000 ns lower\nheap size=4096 B lower\n");
  CHECK_HOLDS(results.warnings.at(0), "\"calibrated\" has no values");
  CHECK(SamplesIn(R"({"metadata": {"name": "only"}, "benchmarks": [{"runs": [{"samples": [1]}]}]})") ==
        "only time=1000000000 ns lower\n");
}

TEST_CASE("vitest: namesakes, a benchmark that threw, and the older reporter") {
  CHECK(SamplesIn(Seed("vitest/groups.json")) ==
        "a.bench.ts > sort > short time=1500000 ns lower\n"
        "a.bench.ts > sort > short#2 time=4000000 ns lower\na.bench.ts > sort > throws benchmark_errors=1 lower\n");
  CHECK(SamplesIn(R"({"numTotalTestSuites": 1, "testResults": {"sort": [{"name": "a", "mean": 2}]}})") ==
        "sort > a time=2000000 ns lower\n");
}

TEST_CASE("data.js gives a run for each entry") {
  const Results results = ReadResults(R"(window.BENCHMARK_DATA = {"lastUpdate": 1, "entries": {
      "Linux": [{"commit": {"id": "1111111"}, "date": 1778772600123, "tool": "go",
                 "benches": [{"name": "a", "value": 1500, "unit": "ns/op\t 0 B/op"}, {"name": "b", "value": 1}]},
                {"commit": {"id": "2222222", "timestamp": "2026-05-15T00:00:00Z"}, "tool": "go",
                 "benches": [{"name": "a", "value": 1.5, "unit": "us/op"}]}],
      "Mac": [{"commit": {"id": "1111111"}, "date": 1778772700000, "tool": "customBiggerIsBetter",
               "benches": [{"name": "b", "value": 2}]}]}};)",
                                      ForCommit());
  CHECK(SampleLines(results) == "a time=1500 ns lower\nLinux/b value=1\na time=1500 ns lower\nMac/b value=2 higher\n");
  REQUIRE(results.runs.size() == 3);
  CHECK(results.runs[0].commit == "1111111");
  CHECK(results.runs[0].time == MakeTime(2026, 5, 14, 15, 30));
  CHECK(results.runs[1].commit == "2222222");
  CHECK(results.runs[1].time == MakeTime(2026, 5, 15));
}

TEST_CASE("Nightjar's own samples come as a list, as lines, or as convert prints them") {
  const std::string one = R"({"scenario": "x[big]", "backend": "", "metric": "m", "value": 5, "unit": "ns",)"
                          R"( "direction": "lower"})";
  const std::string two = R"({"scenario": "y[rocks]", "metric": "m", "value": 6, "unit": null, "direction": null})";
  for (const std::string& text : {fmt::format("[{},{}]", one, two), fmt::format("{}\r\n\r\n{}\r\n", one, two),
                                  fmt::format(R"({{"samples": [{},{}]}})", one, two)}) {
    CHECK(SamplesIn(text) == "x[big] m=5 ns lower\ny on rocks m=6\n");
  }
  CHECK(Refusal(one + "\n" + R"({"scenario": "a", "value": 1})") == "in:2: a sample needs \"metric\"");
  CHECK_HOLDS(Refusal(one + "\n\n{\"scenario\": "), "in:3: not valid JSON");
  CHECK_HOLDS(Refusal(R"({"weather": "fine"})"), "no known format");
}

TEST_CASE("a sample names its run, or takes that of the object around it") {
  const Results results = ReadResults(R"({"commit": "1111111", "run": 7, "samples": [
      {"scenario": "a", "metric": "m", "value": 1},
      {"scenario": "a", "metric": "m", "value": 2, "commit": "2222222", "time": 1778772600, "branch": "b", "pr": 3}]})",
                                      ForCommit());
  REQUIRE(results.runs.size() == 2);
  CHECK(results.runs[0].commit == "1111111");
  CHECK(results.runs[0].id == "7");
  CHECK(results.runs[1].commit == "2222222");
  CHECK(results.runs[1].time == MakeTime(2026, 5, 14, 15, 30));
  CHECK(results.runs[1].branch == "b");
  CHECK(results.runs[1].pr == PrNumber(3));
}

}  // namespace
}  // namespace nightjar
