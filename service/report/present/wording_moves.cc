#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/markdown.h"
#include "report/present/quantities.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

// Each item's series, with what `describe` says of it in brackets.
template <typename Item, typename Describe>
std::string ListWithFigures(const Catalog& catalog, const std::vector<Item>& items, Describe describe) {
  constexpr size_t kMostItems = 4;
  std::vector<std::string> parts;
  for (const Item& item : std::span(items).first(std::min(items.size(), kMostItems))) {
    const SeriesInfo& series = catalog[item.series];
    parts.push_back(fmt::format("{} ({})", Code(SeriesLabel(series)), describe(item, series)));
  }
  if (parts.size() < items.size()) parts.push_back(fmt::format("and {} more", items.size() - parts.size()));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string DescribeMoves(const Snapshot& snapshot, const WarningRises& rises) {
  const auto describe = [](const Row& row, const SeriesInfo& series) {
    return fmt::format("{} → {}", FormatValue(row.pre, series.Unit()), FormatValue(row.post, series.Unit()));
  };
  return "Not judged, but sharply up: " + ListWithFigures(snapshot.catalog(), rises.rows, describe) + ".";
}

std::string DescribeMoves(const Snapshot& snapshot, const ReturnedWorse& returned) {
  const auto describe = [&](const Row& row, const SeriesInfo& series) {
    return FormatChange(row, series) + " since " + Code(ShortCommit(snapshot.CommitAt(*row.pre_place)));
  };
  return "Back after a long absence, and worse than when last measured: " +
         ListWithFigures(snapshot.catalog(), returned.rows, describe) +
         ". Anything that landed since may be the cause.";
}

std::string DescribeMoves(const Snapshot& snapshot, const UnevenSamples& uneven) {
  const auto describe = [](const UnevenSeries& one, const SeriesInfo& series) {
    return fmt::format("{} of {}; worst {}, median {}", one.bad_samples, one.samples,
                       FormatValue(one.worst, series.Unit()), FormatValue(one.median, series.Unit()));
  };
  return "The median held, but unlike on earlier nights some repetitions were far worse: " +
         ListWithFigures(snapshot.catalog(), uneven.series, describe) + ".";
}

}  // namespace nightjar
