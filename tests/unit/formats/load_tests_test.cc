#include "formats/reading.h"

namespace nightjar {
namespace {

TEST_CASE("k6 --summary-export: passes of http_req_failed are failures, and what had no sample is absent") {
  CHECK(SamplesIn(Seed("k6/export.json")) ==
        "k6 checks_failed_pct=5 % lower\nk6 data_sent_per_second=400 B/s\n"
        "k6 http_req_duration_avg=14000000 ns lower\nk6 http_req_duration_p50=12500000 ns lower\n"
        "k6 http_req_duration_p99.9=41000000 ns lower\nk6{name:cart} http_req_duration_p50=3000000 ns lower\n"
        "k6 error_pct=2 % lower\nk6 rps=25 req/s higher\n");
}

TEST_CASE("k6 handleSummary: custom metrics, and the root group's name") {
  CHECK(SamplesIn(Seed("k6/handle_summary.json")) ==
        "shop cached_true_pct=25 %\nshop depth=5\nshop iterations_per_second=10 ops/s higher\nshop login_p95=3000000 "
        "ns lower\n");
  CHECK(SamplesIn(R"({"http_reqs": {"type": "counter", "values": {"count": 4, "rate": 2}}})") ==
        "k6 rps=2 req/s higher\n");
}

TEST_CASE("k6's machine-readable summary: a rate comes from the test's length") {
  CHECK(SamplesIn(Seed("k6/machine_readable.json")) ==
        "k6 rps=12.5 req/s higher\nk6 error_pct=10 % lower\n"
        "k6 http_req_duration_p95=2000000 ns lower\nk6 checks_failed_pct=0 % lower\n");
}

TEST_CASE("Locust: a request that was never made has no times") {
  const auto row = [](std::string_view name) {
    return fmt::format(
        "{0} rps=20.25 req/s higher\n{0} error_pct=1.5 % lower\n{0} latency_avg=5500000 ns lower\n"
        "{0} latency_p50=4000000 ns lower\n{0} latency_p95=11000000 ns lower\n",
        name);
  };
  CHECK(SamplesIn(Seed("locust/stats.csv")) == row("GET /a,b") + "POST /idle rps=0 req/s higher\n" + row("Aggregated"));
}

TEST_CASE("Locust: the header before version 1.0, as a spreadsheet saves it") {
  const std::string header = "Method;Name;# requests;# failures;Median response time;Requests/s\n";
  CHECK(SamplesIn(header + "None;Total;10;1;4;2,5\n") ==
        "Total rps=2.5 req/s higher\nTotal error_pct=10 % lower\nTotal latency_p50=4000000 ns lower\n");
  CHECK_HOLDS(Refusal(header + ";Aggregated;1;0;4;2\n;Sum;1;0;4;2\n"), "in:3: this row follows Locust's own total");
  CHECK_HOLDS(Refusal(header + ";Aggregated;1;0;4;2\nSum;;1;0;4;2\n"), "in:3: this row follows Locust's own total");
  CHECK(Refusal(header + "GET;/;ten;1;4;2\n") == "in:2: column \"# requests\": \"ten\" is not a number");
}

TEST_CASE("Locust's history is no wide table") {
  CHECK_HOLDS(Refusal(Seed("locust/refused-history.csv")), "in: this is Locust's history");
  CHECK(SamplesIn("timestamp,name,Requests/s\n2026-05-04,a,5\n") == "a Requests/s=5\n");
}

}  // namespace
}  // namespace nightjar
