#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// True if `root` has this list, and it is empty or its first item has `key`.
bool HoldsListOf(const JsonNode& root, std::string_view list, std::string_view key);

// The processor's model at the end of `keys`, each inside the last. Empty if anything else is there.
std::string CpuModelAt(const JsonNode& node, std::initializer_list<std::string_view> keys);

// The median where the tool gives one, else the mean: a few slow rounds do not move a median.
std::optional<double> TypicalOf(const JsonNode& statistics, std::string_view median = "median",
                                std::string_view mean = "mean");

// The tools whose JSON needs only a few lines each. Each Is looks at the shape alone.

bool IsPytestBenchmark(const JsonNode& root);
void ReadPytestBenchmark(const JsonNode& root, ResultsBuilder& builder);

bool IsPyperf(const JsonNode& root);
void ReadPyperf(const JsonNode& root, ResultsBuilder& builder);

bool IsVitest(const JsonNode& root);
void ReadVitest(const JsonNode& root, ResultsBuilder& builder);

bool IsHyperfine(const JsonNode& root);
void ReadHyperfine(const JsonNode& root, ResultsBuilder& builder);

// Bencher Metric Format.
bool IsBmf(const JsonNode& root);
void ReadBmf(const JsonNode& root, ResultsBuilder& builder);

// One message of `cargo criterion --message-format=json`.
bool IsCriterionMessage(const JsonNode& root);
void ReadCriterionMessage(const JsonNode& root, ResultsBuilder& builder);

}  // namespace nightjar
