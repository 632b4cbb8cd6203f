#include "formats/tools/k6.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <string>

#include "formats/text/fields.h"

namespace nightjar {
namespace {

// One metric or submetric of a summary, whichever of its forms holds it.
struct K6Metric {
  std::string scenario;
  std::string name;  // Without the tags of a submetric.
  bool holds_times = false;
  bool holds_bytes = false;
};

// --summary-export does not say what a metric holds, so the built-in ones go by their names.
bool IsK6BuiltInTime(const std::string& name) {
  static const RE2 names(
      "(browser_)?http_req_(blocked|connecting|duration|receiving|sending|tls_handshaking|waiting)"
      "|(group|grpc_req|iteration|ws_session)_duration|ws_(connecting|ping)|browser_web_vital_(fcp|fid|inp|lcp|ttfb)");
  return RE2::FullMatch(name, names);
}

// "avg", "p50" or "p99.9". Empty for the count, and for the extremes: each of those is a single request.
std::string K6Statistic(std::string key) {
  static const RE2 percentile(R"(p\(?([\d.]+)\)?)");
  if (key == "avg") return key;
  if (key == "med") return "p50";
  return RE2::FullMatch(std::string(key), percentile, &key) ? "p" + key : "";
}

void ReadK6Trend(const K6Metric& metric, const JsonNode& values, ResultsBuilder& builder) {
  // A trend with no sample is written as zeros.
  bool has_samples = false;
  values.ForEachMember([&](const std::string& key, const JsonNode& value) {
    const bool is_figure = key == "count" || key == "max" || !K6Statistic(key).empty();
    has_samples = has_samples || (is_figure && value.Number().value_or(0) != 0);
  });
  if (!has_samples) return;
  values.ForEachMember([&](const std::string& key, const JsonNode& value) {
    const std::string statistic = K6Statistic(key);
    if (statistic.empty() || (statistic == "p50" && key != "med" && values.Has("med"))) return;
    // Times are in milliseconds whatever summaryTimeUnit says.
    builder.Add({metric.scenario, {}, metric.name + "_" + statistic, metric.holds_times ? "ms" : ""}, value.Number());
  });
}

// A rate is the share of samples that were true. k6 calls those "passes", even where true means that a request failed.
void ReadK6Rate(const K6Metric& metric, const JsonNode& values, ResultsBuilder& builder) {
  const auto matches = values[values.Has("matches") ? "matches" : "passes"].Number();
  const auto fails = values["fails"].Number();
  const auto total = matches && fails ? *matches + *fails : values["total"].Number();
  const auto share = values[values.Has("rate") ? "rate" : "value"].Number();
  if (total == 0 || !(share || (matches && total))) return;
  const double true_pct = matches && total ? *matches * 100 / *total : share.value_or(0) * 100;
  if (metric.name == "http_req_failed") {
    builder.Add({metric.scenario, {}, kFailedRequestsMetric, "%", Direction::kLower}, true_pct);
  } else if (metric.name == "browser_http_req_failed") {
    builder.Add({metric.scenario, {}, "browser_error_pct", "%", Direction::kLower}, true_pct);
  } else if (metric.name == "checks" || metric.name == "checks_succeeded") {
    builder.Add({metric.scenario, {}, "checks_failed_pct", "%", Direction::kLower}, 100 - true_pct);
  } else {
    builder.Add({metric.scenario, {}, metric.name + "_true_pct", "%"}, true_pct);
  }
}

// A counter goes by its rate, which does not depend on the test's length.
void AddK6Counter(const K6Metric& metric, std::optional<double> per_second, ResultsBuilder& builder) {
  if (metric.name == "http_reqs") return builder.Add({metric.scenario, {}, kRequestRateMetric, "req/s"}, per_second);
  const std::string name = metric.name + "_per_second";
  SeriesName series = {metric.scenario, {}, name};
  if (metric.name == "iterations") series.unit = "ops/s";
  if (metric.name == "dropped_iterations") series.direction = Direction::kLower;
  if (metric.holds_bytes) {
    // More bytes a second may be more requests, or fatter replies.
    series.unit = "B/s";
    series.unit_implies_direction = false;
  }
  builder.Add(series, per_second);
}

// `test` names the scenario. `seconds` is the test's length, which only the machine-readable form needs and has.
void ReadK6Metric(const std::string& test, const std::string& key, const JsonNode& node, std::optional<double> seconds,
                  ResultsBuilder& builder) {
  CheckNameLength("metric", key);
  const size_t tags = std::min(key.find('{'), key.size());
  K6Metric metric = {test + key.substr(tags), key.substr(0, tags)};
  // The load is a setting of the test, and k6 counts its checks in three ways.
  for (const std::string_view name : {"vus", "vus_max", "checks_total", "checks_failed"}) {
    if (metric.name == name) return;
  }
  const std::string contains = node["contains"].Text();
  metric.holds_times = contains == "time" || IsK6BuiltInTime(metric.name);
  metric.holds_bytes = contains == "data" || metric.name == "data_sent" || metric.name == "data_received";
  const JsonNode values = node.Has("values") ? node["values"] : node;
  const std::string type = node["type"].Text();
  if (type == "rate" || values.Has("passes") || (metric.name == "http_req_failed" && type.empty())) {
    ReadK6Rate(metric, values, builder);
  } else if (values.Has("rate")) {
    AddK6Counter(metric, values["rate"].Number(), builder);
  } else if (type == "counter") {
    const auto count = values["count"].Number();
    if (!count || !seconds) node.Fail("is a counter with neither a rate nor a count and the test's duration");
    AddK6Counter(metric, count.value_or(0) / seconds.value_or(0), builder);
  } else if (values.Has("value")) {
    builder.Add({metric.scenario, {}, metric.name, metric.holds_times ? "ms" : ""}, values["value"].Number());
  } else {
    ReadK6Trend(metric, values, builder);
  }
}

bool IsMachineReadableK6(const JsonNode& root) {
  if (!root.Has("config") || !root.Has("results")) return false;
  const JsonNode results = root["results"];
  if (!results.Has("metrics")) return false;
  const JsonNode metrics = results["metrics"];
  return metrics.IsArray() && metrics.First().Has("contains");
}

bool HoldsK6Metrics(const JsonNode& metrics) {
  return std::ranges::any_of(std::initializer_list<std::string_view>{"iterations", "http_reqs", "http_req_duration"},
                             [&](std::string_view name) {
                               return metrics.Has(name) && (metrics[name].Has("values") || metrics[name].Has("count") ||
                                                            metrics[name].Has("avg"));
                             });
}

}  // namespace

bool IsK6Summary(const JsonNode& root) {
  if (root.Has("metrics")) return root.Has("root_group") || HoldsK6Metrics(root["metrics"]);
  return IsMachineReadableK6(root) || HoldsK6Metrics(root);
}

void ReadK6Summary(const JsonNode& root, ResultsBuilder& builder) {
  // k6 leaves the root group without a name. A script may give it one.
  const JsonNode group = root["root_group"];
  const std::string test = group["name"].Text().empty() ? "k6" : group["name"].Text();
  CheckNameLength("scenario", test);
  if (!IsMachineReadableK6(root)) {
    // Some scripts write only data.metrics.
    const JsonNode metrics = root.Has("metrics") ? root["metrics"] : root;
    return metrics.ForEachMember(
        [&](const std::string& key, const JsonNode& node) { ReadK6Metric(test, key, node, std::nullopt, builder); });
  }
  const JsonNode config = root["config"];
  const auto seconds = config["duration"].Number();
  const JsonNode results = root["results"];
  const JsonNode checks = results["checks"];
  for (const JsonNode& metrics : {results["metrics"], checks["metrics"]}) {
    metrics.ForEachItem([&](const JsonNode& node) { ReadK6Metric(test, node["name"].Text(), node, seconds, builder); });
  }
}

}  // namespace nightjar
