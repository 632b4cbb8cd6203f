#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/caveats.h"
#include "analysis/review/range.h"

// The sentences for what `analysis` reports as values. They also go into JSON and TSV, so they are not in templates.
// Users' text stands in code spans, so each is safe as markdown.

namespace nightjar {

// "scenario[backend]@testbed metric", unquoted.
std::string SeriesLabel(const Series& series);
// "`a`, `b` and 3 more"
std::string ListOfSeries(const Catalog& catalog, const std::vector<SeriesId>& series, size_t most = 3);

// Each sentence once, as overlapping windows repeat each other.
std::vector<std::string> DescribeCaveats(const Snapshot& snapshot, std::span<const Caveat> caveats);
// Those of a PR's nightlies, then its own.
std::vector<std::string> DescribeCaveats(const Snapshot& snapshot, const Assessment& assessment);

// Its reason and its end, for a table's cell.
std::string DescribeMoves(const Snapshot& snapshot, const WarningRises& rises);
std::string DescribeMoves(const Snapshot& snapshot, const ReturnedWorse& returned);
std::string DescribeMoves(const Snapshot& snapshot, const UnevenSamples& uneven);

std::string DescribeMute(const Mute& mute);

// A [[confounds]] entry for a rules file.
std::string RulesEntry(const Snapshot& snapshot, const SuspectedConfound& suspected);

std::vector<std::string> DescribeDataWarnings(const Snapshot& snapshot);
std::vector<std::string> DescribeUnjudgedMetrics(const Catalog& catalog);

// In plain text, and with all that a retraction needs.
std::string DescribeRun(std::string_view name, std::string_view commit);
// Describes a nightly's run that has a series which passes the test, if it finds one.
using FindRunWith = std::function<std::optional<std::string>(const SeriesTest&)>;

// Throws ConflictError, in plain text, if a nightly's series has another unit or direction than the catalog's of that
// name. The message starts with `source`, if there is one.
void RefuseConflicts(const Catalog& catalog, std::span<const Series> series, const std::string& source = "",
                     const FindRunWith& find_run = {});

std::vector<std::string> DescribeGateReasons(const Snapshot& snapshot, const RangeReport& report);

}  // namespace nightjar
