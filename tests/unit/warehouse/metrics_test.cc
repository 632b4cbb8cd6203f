#include "warehouse/metrics.h"

#include <doctest/doctest.h>

#include <set>

#include "formats/rules/rules_reader.h"

namespace nightjar {

TEST_CASE("the warehouse's metrics have distinct names that Keeper's rules know") {
  const Rules rules = ReadRules("keeper");
  std::set<std::string> names;
  size_t counters = 0;
  for (const WarehouseMetric& metric : NamedWarehouseMetrics()) {
    CAPTURE(metric.metric);
    const std::string_view name = rules.CanonicalMetric(metric.metric);
    CHECK(names.emplace(name).second);
    CHECK(metric.counts_failures == (rules.FindCounter(name) != nullptr));
    counters += metric.counts_failures;
  }
  CHECK(counters == rules.counters.size());
  CHECK(names.contains(rules.FindMetric("peak_mem_gb")->witness));
}

}  // namespace nightjar
