#include "formats/reading.h"

namespace nightjar {
namespace {

TEST_CASE("Go: packages and parameters belong to the name") {
  CHECK(SamplesIn("pkg: m/a\nBenchmarkX/a=1,b=2-16 \t100\t5.5 ns/op\t80.00 MB/s\t16 B/op\t1 allocs/op\n"
                  "pkg: m/b\nUnit hits better=higher\nBenchmarkX/a=1,b=2-16 \t100\t9 ns/op\t3 hits\n") ==
        "m/a.BenchmarkX/a=1,b=2-16 time=5.5 ns lower\n"
        "m/a.BenchmarkX/a=1,b=2-16 throughput=80000000 B/s higher\n"
        "m/a.BenchmarkX/a=1,b=2-16 allocated_bytes=16 B lower\n"
        "m/a.BenchmarkX/a=1,b=2-16 allocations=1 allocs lower\n"
        "m/b.BenchmarkX/a=1,b=2-16 time=9 ns lower\n"
        "m/b.BenchmarkX/a=1,b=2-16 hits=3 hits higher\n");
}

TEST_CASE("Go: what a benchmark prints does not hide its result") {
  CHECK(SamplesIn("goos: linux\nBenchmarking 3 things\nBenchmarkA-2 \tloading\n3 files read\n  10\t7 ns/op\n") ==
        "BenchmarkA-2 time=7 ns lower\n");
  CHECK(Refusal("BenchmarkA-2 10 7 ns/op\nBenchmarkB-2 10 fast ns/op\n") == "in:2: \"fast\" is not a number");
}

TEST_CASE("Go: a failure, a panic and a failed build are errors") {
  CHECK(
      SamplesIn("pkg: a\nBenchmarkA-2 \t--- FAIL: BenchmarkA-2\n--- FAIL: BenchmarkA-2\nFAIL\nFAIL\ta\t1s\n"
                "pkg: b\nBenchmarkB-2 \tpanic: no\nexit status 2\nFAIL\tb\t1s\nFAIL\tc [build failed]\n") ==
      "a.BenchmarkA-2 benchmark_errors=1 lower\nb.BenchmarkB-2 benchmark_errors=1 lower\nc benchmark_errors=1 lower\n");
}

TEST_CASE("Go: what a benchmark prints may stand on the line of its name or result") {
  CHECK(SamplesIn("goos: linux\nloading...BenchmarkA-2   \tloading...1000000000\t 0.5 ns/op\n"
                  "1BenchmarkB-2 \t100     100\t 6 ns/op\n"
                  "BenchmarkC-2 \t100 200 300\nok so far\nBenchmarkC: half done\n     100\t 7 ns/op\n"
                  "    a_test.go:3: BenchmarkLogged \t1\t 8 ns/op\nUnit tests are better=ok\n"
                  "BenchmarkD-2 \tx     100\t 3.000 hits\n") ==
        "BenchmarkA-2 time=0.5 ns lower\nBenchmarkB-2 time=6 ns lower\nBenchmarkC-2 time=7 ns lower\n"
        "BenchmarkD-2 hits=3 hits\n");
  CHECK(ReadResults("BenchmarkA-2 \t?\nBenchmarkB-2 \t1\t5 ns/op\n", ForCommit()).warnings.at(0) ==
        "in: \"BenchmarkA-2\" started, but no result of it could be read");
}

TEST_CASE("Go: an error has the name of its benchmark's timings") {
  const std::string timed = "pkg: a\nBenchmarkA-8 \t1\t5 ns/op\n";
  const auto errors = [&](const std::string& rest) {
    const std::string lines = SamplesIn(timed + rest);
    return lines.substr(lines.find('\n') + 1);
  };
  CHECK(errors("--- FAIL: BenchmarkB\n") == "a.BenchmarkB-8 benchmark_errors=1 lower\n");
  CHECK(errors("--- FAIL: BenchmarkB/n-8\n--- FAIL: BenchmarkB\n") == "a.BenchmarkB/n-8-8 benchmark_errors=1 lower\n");
  CHECK(errors("BenchmarkB/n\n--- FAIL: BenchmarkB/n-8\n") == "a.BenchmarkB/n-8 benchmark_errors=1 lower\n");
  CHECK(errors("BenchmarkB\npanic: no\n") == "a.BenchmarkB-8 benchmark_errors=1 lower\n");
  CHECK(errors("--- FAIL: BenchmarkB\npanic: no\nFAIL\ta\t1s\n") ==
        "a benchmark_errors=1 lower\na.BenchmarkB-8 benchmark_errors=1 lower\n");
  CHECK(errors("BenchmarkB-8 \t") == "a.BenchmarkB-8 benchmark_errors=1 lower\n");
  CHECK(errors("BenchmarkB\n--- SKIP: BenchmarkB\nFAIL\ta\t1s\n") == "a benchmark_errors=1 lower\n");
  CHECK(errors("ok  \ta\t1s\n--- FAIL: BenchmarkB\npkg: b\n") == "b.BenchmarkB-8 benchmark_errors=1 lower\n");
  CHECK(errors("ok  \ta\t1s\n--- FAIL: BenchmarkB\nFAIL\tb\t1s\n") == "b.BenchmarkB-8 benchmark_errors=1 lower\n");
}

TEST_CASE("Go: -json splits lines and mixes packages") {
  const auto event = [](std::string_view package, std::string_view output) {
    return fmt::format(R"({{"Time":"2026-05-04T03:00:00Z","Action":"output","Package":"{}","Output":"{}"}}{})", package,
                       output, '\n');
  };
  const std::string events = event("a", R"(pkg: a\n)") + event("b", R"(pkg: b\n)") + event("a", R"(BenchmarkA-2 \t)") +
                             event("b", R"(--- FAIL: BenchmarkB\n)") + event("a", R"(  10\t 5 ns/op\n)");
  const std::string samples = "a.BenchmarkA-2 time=5 ns lower\nb.BenchmarkB-2 benchmark_errors=1 lower\n";
  CHECK(SamplesIn(events) == samples);
  CHECK(SamplesIn("go: downloading x\n" + events + "FAIL\tc [build failed]\n") ==
        samples + "c benchmark_errors=1 lower\n");
  CHECK(Refusal(events + event("a", R"(BenchmarkC-2 1 x ns/op\n)")) == "in:6: \"x\" is not a number");
}

TEST_CASE("cargo bench: a signal and a failed build are errors") {
  const std::string died = "error: bench failed, to rerun pass `--bench x`\n";
  const std::string program = "  Running benches/x.rs (target/release/deps/x-0f)\n";
  CHECK(SamplesIn("test b ... " + died) == "b benchmark_errors=1 lower\n");
  CHECK(SamplesIn(program + "test b ... FAILED\n" + died) == "b benchmark_errors=1 lower\n");
  CHECK(SamplesIn("Benchmarking b: Warming up for 3 s\nstack overflow\n" + died) == "b benchmark_errors=1 lower\n");
  CHECK(SamplesIn("Benchmarking b: Warming up for 3 s\n") == "b benchmark_errors=1 lower\n");
  CHECK(SamplesIn(program + "test a ... bench: 1 ns/iter (+/- 0)\n" + died) ==
        "a time=1 ns lower\nx benchmark_errors=1 lower\n");
  CHECK(SamplesIn("error: could not compile `kv` (bench \"x\") due to 1 error\n") == "kv benchmark_errors=1 lower\n");
  CHECK(SamplesIn("a   time:   [1 ns 2 ns 3 ns]\nBenchmarking a: Analyzing\n") == "a time=2 ns lower\n");
  CHECK(SamplesIn("a   time:   [1 ns 2 ns 3 ns]\nBenchmarking done\n") == "a time=2 ns lower\n");
}

TEST_CASE("cargo bench: programs of one name go by their crates") {
  const auto crate = [](char name) {
    return fmt::format("  Running unittests src/lib.rs (target/release/deps/{}-0f)\n", name);
  };
  const auto bench = [](int hash) {
    return fmt::format("  Running benches/b.rs (target/release/deps/b-{0})\ntest p ... bench: {0} ns/iter\n", hash);
  };
  CHECK(SamplesIn(crate('x') + bench(1) + crate('y') + bench(2)) == "x/b/p time=1 ns lower\ny/b/p time=2 ns lower\n");
  CHECK(SamplesIn(bench(1) + bench(1)) == "p time=1 ns lower\np time=1 ns lower\n");
  const Results unnamed = ReadResults(bench(1) + bench(2), ForCommit());
  CHECK(SampleLines(unnamed) == "b/p time=1 ns lower\nb#2/p time=2 ns lower\n");
  CHECK_HOLDS(unnamed.warnings.at(0), "only its place in the file");
}

TEST_CASE("cargo bench: a name may look like another line, or follow what was printed") {
  CHECK(SamplesIn("Running sum   time:   [4 ns 5 ns 6 ns]\n   thrpt:  [7 B/s 8 B/s 9 B/s]\n"
                  "Benchmarking b: Analyzing\nloadingb   time:   [1 ns 2 ns 3 ns]\n"
                  "loadingtest c ... bench: 3 ns/iter (+/- 0)\n") ==
        "Running sum time=5 ns lower\nRunning sum throughput=8 B/s higher\nb time=2 ns lower\nc time=3 ns lower\n");
}

TEST_CASE("cargo bench: groups, fractions, rates and failures") {
  CHECK(SamplesIn("test a::x ... bench:   3,161 ns/iter (+/- 9) = 78 MB/s\ntest a::skip ... ignored\n"
                  "test a::y    ... bench:  1,234.50 ns/iter (+/- 1,000.25)\ntest a::z ... FAILED\n") ==
        "a::x time=3161 ns lower\na::x throughput=78000000 B/s higher\na::y time=1234.5 ns lower\n"
        "a::z benchmark_errors=1 lower\n");
  CHECK(SamplesIn("test x ... bench: 3,161 ns/iter (+/- 9)\n") == "x time=3161 ns lower\n");
  CHECK(SamplesIn("test x ... bench: 3.161 ns/iter (+/- 9)\ntest y ... bench: 1,50 ns/iter (+/- 0,10)\n") ==
        "x time=3161 ns lower\ny time=1.5 ns lower\n");
}

TEST_CASE("cargo bench: one name in two programs is two series") {
  CHECK(SamplesIn("  Running benches/a.rs (target/release/deps/a-0f)\ntest x ... bench: 1 ns/iter (+/- 0)\n"
                  "test y ... bench: 2 ns/iter (+/- 0)\n"
                  "  Running benches/b.rs (target/release/deps/b-1e)\ntest x ... bench: 3 ns/iter (+/- 0)\n") ==
        "a/x time=1 ns lower\ny time=2 ns lower\nb/x time=3 ns lower\n");
}

TEST_CASE("Criterion: the estimate, not the bounds or the change") {
  CHECK(SamplesIn("short name              time:   [990.00 ns 1,0100 µs 1.0300 µs]\n"
                  "                        change: [-2.0% -0.2% +1.6%] (p = 0.79 > 0.05)\n"
                  "group/a name too long for the column\n"
                  "                        time:   [1.0 ms 2.0 ms 3.0 ms]\n"
                  "                        thrpt:  [1.0 KiB/s 2.0 KiB/s 3.0 KiB/s]\n"
                  "                 change:\n"
                  "                        time:   [-1.0% +0.5% +1.0%] (p = 0.50 > 0.05)\n"
                  "                        thrpt:  [-1.0% -0.5% +1.0%]\n"
                  "Benchmarking bad: Warming up for 3.0000 s\nthread 'main' panicked at benches/a.rs:9:5:\n") ==
        "short name time=1010 ns lower\ngroup/a name too long for the column time=2000000 ns lower\n"
        "group/a name too long for the column throughput=2048 B/s higher\nbad benchmark_errors=1 lower\n");
}

TEST_CASE("cargo bench: units other than time") {
  CHECK(SamplesIn("test a ... bench: 310 cycles/iter (+/- 4)\ntest b ... bench: 1,200 MS/s (+/- 40)\n") ==
        "a time=310 cycles lower\nb throughput=1200000000 samples/s higher\n");
  CHECK(Refusal("test a ... bench: 310\n") == "in:1: \"310\" is not a value with its unit");
}

TEST_CASE("divan: the median, its counters and its allocations") {
  CHECK(SamplesIn(Seed("divan/tree.txt")) ==
        "sums::ints::2 ms apart time=12.5 ns lower\nsums::ints::2 ms apart bytes_per_second=2000000000 B/s higher\n"
        "sums::ints::2 ms apart items_per_second=1500000 items/s higher\nsums::text::join time=90000000000 ns lower\n"
        "sums::text::join peak_allocations=1 allocs lower\nsums::text::join peak_allocated_bytes=1024 B lower\n"
        "sums::text::join allocations=4 allocs lower\nsums::text::join allocated_bytes=2000 B lower\n"
        "sums::ints::2 ms apart allocations=0 allocs lower\nsums::ints::2 ms apart allocated_bytes=0 B lower\n"
        "sums::ints::2 ms apart peak_allocations=0 allocs lower\nsums::ints::2 ms apart peak_allocated_bytes=0 B "
        "lower\n");
}

TEST_CASE("divan: a benchmark that prints, and one that panics") {
  const std::string header = "s     fastest │ slowest │ median │ mean │ samples │ iters\n";
  CHECK(SamplesIn(header + "├─ a  loading\n1 ns │ 3 ns │ 2 ns │ 2 ns │ 9 │ 9\n╰─ b  \nthread 'main' panicked at "
                           "s.rs:1:1:\nerror: bench failed\n") ==
        "s::a time=2 ns lower\ns::b benchmark_errors=1 lower\n");
  CHECK_HOLDS(Refusal("s  fastest ? slowest ? median ? mean ? samples ? iters\n"), "in:1: divan's table is garbled");
}

TEST_CASE("gungraun: this run's counts, of each tool, in total") {
  CHECK(SamplesIn(Seed("gungraun/tools.txt")) ==
        "sums::ints::add small instructions=1800 instructions lower\nsums::ints::add small callgrind.l1_hits=2300\n"
        "sums::ints::add small estimated_cycles=2500 cycles lower\nsums::ints::add small dhat.total_bytes=64 B lower\n"
        "sums::ints::threads instructions=30 instructions lower\n");
  CHECK(SamplesIn("Summary\n  Files:  3\nadd\n  Instructions:   17 (+1.0%)\n  L2 Accesses:  2\n") ==
        "add instructions=17 instructions lower\nadd callgrind.l2_accesses=2\n");
}

TEST_CASE("gungraun: what cannot be read is named") {
  const std::string counted = "a::b::c\n  Instructions:  3|N/A  (*********)\n";
  CHECK_HOLDS(ReadResults(counted + "a::b::killed x:(1)\n", ForCommit()).warnings.at(0), "a::b::killed x\" started");
  CHECK_HOLDS(ReadResults(counted + "  ==== DHAT ====\n  Total:  9 bytes in 2 blocks\n", ForCommit()).warnings.at(0),
              "lines of dhat are not read");
  CHECK(ReadResults(Seed("gungraun/tools.txt"), ForCommit()).warnings.empty());
}

TEST_CASE("one cargo log holds every harness") {
  CHECK(SamplesIn("a   time:   [1 ns 2 ns 3 ns]\nb::c::d\n  Instructions:  3|N/A  (*********)\n"
                  "e     fastest │ slowest │ median │ mean │ samples │ iters\n╰─ f  1 ns │ 9 ns │ 4 ns │ 5 ns │ 9 │ 9\n"
                  "test g ... bench: 5 ns/iter (+/- 0)\n") ==
        "a time=2 ns lower\nb::c::d instructions=3 instructions lower\ne::f time=4 ns lower\ng time=5 ns lower\n");
}

TEST_CASE("no-break spaces that pad columns are spaces") {
  CHECK(SamplesIn("e\u00A0\u00A0fastest\u00A0│ slowest │ median │ mean │ samples │ iters\n"
                  "╰─ f  1 ns │ 9 ns │ 4 ns │ 5 ns │ 9 │ 9\na\u00A0b   time:   [1 ns 2 ns 3 ns]\n") ==
        "e::f time=4 ns lower\na\u00A0b time=2 ns lower\n");
}

TEST_CASE("Benchmark.js: groups of digits, namesakes and an error") {
  const Results results = ReadResults(Seed("benchmark_js/suites.txt"), ForCommit());
  CHECK(SampleLines(results) ==
        "2 x 2 matrix throughput=1204000 ops/s higher\nslow throughput=0.25 ops/s higher\nslow#2 throughput=1204 ops/s "
        "higher\n");
  CHECK(results.warnings.at(0) == "in: line 4, \"broken:\", may be a benchmark that gave no result");
  CHECK(ReadResults(Seed("benchmark_js/suites.txt") + "padded:   \nread: errno: -2\n", ForCommit()).warnings.size() ==
        results.warnings.size() + 2);
}

TEST_CASE("JMH's CSV has the series of its JSON") {
  CHECK(SamplesIn(Seed("jmh_csv/profiled.csv")) ==
        "a.B.c/kind=x,size=10,threads=4 throughput=5250 ops/s higher\n"
        "a.B.c/kind=x,size=10,threads=4 gc.alloc.rate.norm=16 B lower\na.B.d/mode=ss time=2500 ns lower\n");
  CHECK_HOLDS(Refusal("Benchmark,Mode,Score,Unit\na,fast,1,ns/op\n"), "in:2: column \"Mode\": must be thrpt");
  CHECK(SamplesIn("Benchmark,Mode,Threads,Score,\"Score Error (99,9%)\",Unit\na,avgt,1,\"1,500000\",NaN,ns/op\n") ==
        "a time=1.5 ns lower\n");
}

TEST_CASE("a CI log's timestamps, colours and progress are dropped") {
  CHECK(SamplesIn("start\n2026-05-04T03:00:00.1234567Z Benchmarking a: Analyzing\r\x1B[2K\x1B[32ma\x1B[0m   "
                  "time:   [1 ns \x1B[1m2 ns\x1B[0m 3 ns]\r\n") == "a time=2 ns lower\n");
}

std::string Catch2Table(std::string_view title, std::string_view last_heading, std::string_view rows) {
  return fmt::format(
      "{0}\n{2}\n{0}\nsort.cc:5\n{1}\n\nbenchmark name       samples       iterations    {3}\n{0}\n{4}\n",
      std::string(79, '-'), std::string(79, '.'), title, last_heading, rows);
}

TEST_CASE("Catch2 console: v2 and v3, with sections and wrapped names") {
  for (const std::string_view heading : {"estimated", "est run time"}) {
    CHECK(SamplesIn(Catch2Table("Sorting\n  reversed", heading,
                                "size 100                                       100          7294     328.23 us \n"
                                "                                        12.8025 ns    12.1665 ns    13.7085 ns \n"
                                "                                        1.08542 ns   0.629256 ns    1.41473 ns \n"
                                "                                                                               \n"
                                "a_name_without_any_space_that_is_c-                                            \n"
                                "ut and then goes on::until::it::\n"
                                "ends                                           100             1         2.5 m \n"
                                "                                             1,5 s         1,4 s         1,6 s \n"
                                "                                              2 ms          1 ms          3 ms \n")) ==
          "Sorting/reversed/size 100 time=12.8025 ns lower\n"
          "Sorting/reversed/a_name_without_any_space_that_is_cut and then goes on::until::it::ends"
          " time=1500000000 ns lower\n");
  }
}

TEST_CASE("Catch2 console: a name that wraps downwards") {
  CHECK(SamplesIn(Catch2Table("T", "est run time",
                              "one two                     100      20     7.1 ms \n"
                              "three                    350 ns  340 ns     360 ns \n"
                              "four                      20 ns   11 ns      30 ns \n"
                              "five\n\n"
                              "six                         100      20     7.1 ms \n"
                              "seven                      9 ns    8 ns      10 ns \n"
                              "                           2 ns    1 ns       3 ns \n")) ==
        "T/one two three four five time=350 ns lower\nT/six seven time=9 ns lower\n");
}

TEST_CASE("Catch2 console: a result that loses its name, or shares it, gives a warning") {
  const auto warning = [](const std::string& rows) {
    return ReadResults(Catch2Table("T", "estimated", rows), ForCommit()).warnings.at(0);
  };
  const std::string figures = "     9 ns    8 ns   10 ns \n     2 ns    1 ns    3 ns \n\n";
  CHECK_HOLDS(warning("a    100    20   7.1 ms and what it printed\n" + figures), "has no name");
  CHECK_HOLDS(warning("a    100    20   7.1 ms \n" + figures + "a    100    20   7.1 ms \n" + figures),
              "\"T/a\" count as repetitions");
}

TEST_CASE("Catch2 console: failures") {
  CHECK(SamplesIn(Catch2Table("T", "mean",
                              "early                                Benchmark failed (no input) \n"
                              "late                                             5          5483 Benchmark failed (x) \n"
                              "fine                                             5          5693       11.5 us \n")) ==
        "T/early benchmark_errors=1 lower\nT/late benchmark_errors=1 lower\nT/fine time=11500 ns lower\n");
  const std::string started = "late                                             5          6169     308.45 us \n";
  CHECK(SamplesIn(Catch2Table("T", "estimated", started)) == "T/late benchmark_errors=1 lower\n");
  const Results garbled = ReadResults(
      Catch2Table("T", "estimated",
                  started + "Benchmark failed (late)                      after             5          6953 \n"
                            "312.885 us                                            11.2595 ns    11.2324 ns \n"),
      ForCommit());
  CHECK(SampleLines(garbled) == "T/late benchmark_errors=1 lower\n");
  CHECK_HOLDS(garbled.warnings.at(0), "garbled");
}

TEST_CASE("Catch2 XML: v2 and v3") {
  const std::string test = R"(<TestCase name="a&lt;int>"><Section name="s">
      <BenchmarkResults name="b"><mean value="1.5e+03"/><standardDeviation value="9"/></BenchmarkResults></Section>
      <BenchmarkResults name="c"><failed message="no input"/></BenchmarkResults></TestCase>)";
  for (const std::string& text : {"<?xml version=\"1.0\"?><Catch><Group name=\"g\">" + test + "</Group></Catch>",
                                  "<Catch2TestRun>" + test + "</Catch2TestRun>"}) {
    CHECK(SamplesIn(text) == "a<int>/s/b time=1500 ns lower\na<int>/c benchmark_errors=1 lower\n");
  }
  CHECK_HOLDS(Refusal("<Catch2TestRun>" + test), "in:3: not valid XML");
  CHECK(Refusal("<Catch>\n<BenchmarkResults name=\"b\"><mean value=\"x\"/></BenchmarkResults></Catch>") ==
        "in:2: \"x\" is not a number");
}

TEST_CASE("a tool that measured nothing gives a warning") {
  CHECK(ReadResults("goos: linux\nPASS\n", ForCommit()).warnings.at(0) == "in: no results in the format go");
}

TEST_CASE("the format can be named") {
  ReadOptions options = ForCommit();
  const std::string log = "{\"level\": \"info\"}\nBenchmarkA 1 5 ns/op\n";
  options.format = "go";
  CHECK(SamplesIn(log, options) == "BenchmarkA time=5 ns lower\n");
  options.format = "cargo";
  CHECK(Refusal(log, options) == "in: no results in the format cargo");
  options.format = "golang";
  CHECK_HOLDS(Refusal(log, options), "\"golang\" is not one of: asv, benchmark-js");
  CHECK_HOLDS(Refusal("hello\n"), "in:1: \"hello\" starts no known format");
}

}  // namespace
}  // namespace nightjar
