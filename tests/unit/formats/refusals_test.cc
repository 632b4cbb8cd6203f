#include <array>

#include "formats/reading.h"

namespace nightjar {
namespace {

TEST_CASE("a tool's other output is refused with the tool and its flag") {
  const std::initializer_list<std::array<std::string_view, 3>> cases = {
      {"Benchmark   Time   CPU   Iterations\n", "Google Benchmark", "--benchmark_format=json"},
      {"name,iterations,real_time,cpu_time\n", "Google Benchmark", "--benchmark_format=json"},
      {"Benchmark  (size)  Mode  Cnt  Score  Error  Units\n", "JMH", "-rf json"},
      {"| Method | N | Mean | Error | StdDev |\n", "BenchmarkDotNet", "--exporters json"},
      {"Name (time in us)   Min   Max\n", "pytest-benchmark", "--benchmark-json"},
      {"  Time (mean ± σ):  1.0 s ± 0.1 s\n", "hyperfine", "--export-json"},
      {"  http_req_duration......: avg=1ms\n", "k6", "--summary-export"},
      {R"({"metric": "vus", "type": "Point", "data": {"time": 1}})", "k6", "--summary-export"},
      {"metric_name,timestamp,metric_value,expected_response,name\n", "k6", "--summary-export"},
      {"Type  Name   # reqs  # fails\n", "Locust", "--csv"},
      {R"([{"name": "/", "num_requests": 1, "response_times": {}}])", "Locust", "--csv"},
      {"  name   hz   min   max   mean\n", "vitest", "--outputJson"},
      {"loads: Mean +- std dev: 1 ms +- 0 ms\n", "pyperf", "--output"},
      {"PASS\nok  \texample.org/kv\t0.002s\n", "`go test`", "-bench"},
      {"?   \texample.org/kv\t[no test files]\n", "`go test`", "-bench"},
      {R"({"machine": "m", "version": 1})", "asv", "results_dir"},
      {R"({"function_name": "f", "module_path": "a::f"})", "gungraun", "--output-format=default"},
  };
  for (const auto& [text, tool, flag] : cases) {
    const std::string refusal = Refusal(text);
    CHECK_HOLDS(refusal, fmt::format("output of {}", tool));
    CHECK_HOLDS(refusal, std::string(flag));
  }
}

TEST_CASE("a refusal quotes no empty line or cell") {
  CHECK_HOLDS(Refusal("\n \n\x1B[0m\nhello\n"), "in:4: \"hello\" starts no known format");
  CHECK(Refusal("\x1B[0m\n") == "in: the file holds only blank lines");
  CHECK_HOLDS(Refusal("commit,scenario,metric,value\n,a\n"), "the row that starts with \"a\"");
}

TEST_CASE("a second tool in a log gives a warning") {
  const Results results = ReadResults(Seed("detection/two-tools.txt"), ForCommit());
  CHECK(SampleLines(results) == "BenchmarkA time=5 ns lower\n");
  REQUIRE(results.warnings.size() == 1);
  CHECK_HOLDS(results.warnings[0], "--input-format cargo");
}

}  // namespace
}  // namespace nightjar
