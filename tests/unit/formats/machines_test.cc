#include "formats/reading.h"

namespace nightjar {
namespace {

// "testbed/machine" for each run that has samples.
std::string RunnersIn(std::string_view bytes, const ReadOptions& options = ForCommit()) {
  std::string runners;
  for (const Run& run : ReadResults(bytes, options).runs) {
    if (!run.samples.empty()) runners += fmt::format("{}{}/{}", runners.empty() ? "" : "; ", run.testbed, run.machine);
  }
  return runners;
}

ReadOptions WithRunner() {
  return {.name = "in", .defaults = {.commit = "abcdef1", .testbed = "arm", .machine = "m7g"}};
}

TEST_CASE("Go's cpu line names the machine, but not where a benchmark printed it") {
  const std::string log = "goos: linux\npkg: kv\ncpu: Fastchip(R)   9000 @ 2.30GHz  \nBenchmarkA-4\t10\t5 ns/op\n";
  CHECK(RunnersIn(log + "cpu: 93%\nBenchmarkB-4\t10\t5 ns/op\n") == "/Fastchip(R) 9000 @ 2.30GHz");
  CHECK(RunnersIn(log + "goos: linux\ncpu: Slowchip\nBenchmarkA-4\t10\t9 ns/op\n") ==
        "/Fastchip(R) 9000 @ 2.30GHz; /Slowchip");
  CHECK(RunnersIn(log, WithRunner()) == "arm/Fastchip(R) 9000 @ 2.30GHz");
  CHECK(RunnersIn("BenchmarkA-4\t10\t5 ns/op\n", WithRunner()) == "arm/m7g");
}

TEST_CASE("JSON files give their CPU model, and never their host") {
  const auto pytest = [](std::string_view cpu) {
    return fmt::format(R"({{"machine_info": {{"node": "host-1", "cpu": {}}},
                           "benchmarks": [{{"name": "a", "stats": {{"median": 1}}}}]}})",
                       cpu);
  };
  CHECK(RunnersIn(pytest(R"({"brand_raw": "Fastchip"})")) == "/Fastchip");
  CHECK(RunnersIn(pytest(R"({"brand": "Oldchip"})")) == "/Oldchip");
  for (const auto* odd : {R"({"brand_raw": "unknown"})", R"({"brand_raw": [1]})", "null", "4"}) {
    CHECK(RunnersIn(pytest(odd)) == "/");
  }
  CHECK(RunnersIn(R"({"metadata": {"hostname": "host-1", "cpu_model_name": "Fastchip", "name": "a"},
                      "benchmarks": [{"runs": [{"values": [1]}]}]})") == "/Fastchip");
  CHECK(RunnersIn(R"({"commit_hash": "abcdef12", "params": {"machine": "host-1", "cpu": "Fastchip"},
                      "results": {"time_a": 1}})") == "/Fastchip");
  for (const auto* name : {R"("Fastchip")", R"({"IsValueCreated": true, "Value": "Fastchip"})"}) {
    CHECK(RunnersIn(fmt::format(R"({{"HostEnvironmentInfo": {{"ProcessorName": {}}},
                                    "Benchmarks": [{{"FullName": "a", "Statistics": {{"Median": 1}}}}]}})",
                                name)) == "/Fastchip");
  }
}

TEST_CASE("Google Benchmark's machine is its CPUs and caches, unless one is given") {
  const std::string file = R"({"context": {"host_name": "host-1", "num_cpus": 4, "mhz_per_cpu": 2445, "caches": [
      {"type": "Data", "level": 1, "size": 32768}, {"type": "Unified", "level": 3, "size": 33554432}]},
      "benchmarks": [{"name": "a", "real_time": 1}]})";
  CHECK(RunnersIn(file) == "/4 CPUs, L1d 32 KiB, L3 32768 KiB");
  CHECK(RunnersIn(file, WithRunner()) == "arm/m7g");
}

TEST_CASE("tables and samples name testbeds and machines, which tell runs apart") {
  const std::string table = "scenario,metric,value,testbed,machine\na,t,1,x86,A\na,t,1,x86,B\na,t,1,,n/a\n";
  CHECK(RunnersIn(table) == "x86/A; x86/B; /");
  CHECK(RunnersIn(table, WithRunner()) == "x86/A; x86/B; arm/m7g");
  CHECK(RunnersIn("commit,scenario,Testbed,rps\nabcdef1,a,arm,5\n") == "arm/");
  CHECK(RunnersIn(R"({"testbed": "arm", "samples": [{"scenario": "a", "metric": "t", "value": 1, "machine": "A"}]})") ==
        "arm/A");
  CHECK_HOLDS(Refusal("scenario,metric,value,testbed\na,t,1," + std::string(2000, 'x') + "\n"), "testbed");
}

TEST_CASE("a file with a testbed for each host is refused") {
  std::string table = "scenario,metric,value,testbed\n";
  for (int host = 0; host <= 100; ++host) table += fmt::format("a,t,1,host-{}\n", host);
  CHECK_HOLDS(RefusalOf<LimitError>([&] { ReadResults(table, ForCommit()); }), "more than 100 testbeds");
}

}  // namespace
}  // namespace nightjar
