#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/judge/row.h"

// Numbers as people read them. JSON and TSV carry them unrounded instead.
namespace nightjar {

// The unit in which a value is best read, such as "ms" for 1,250,000 "ns". It is not escaped.
struct ScaledUnit {
  std::string unit;
  double given_size = 1, size = 1;

  double Of(double value) const { return value * given_size / size; }
};
ScaledUnit ScaleFor(double value, std::string_view unit);

// "170,151 req/s", "1.25 ms", "12.9 GB"; a dash if absent. Safe as markdown whatever the unit is.
std::string FormatValue(std::optional<double> value, std::string_view unit);

// "+12.5 %". Never shows a change as zero.
std::string FormatPercent(double percent);

// The decimals that a change needs if the usual rounding would put it on its band's edge; else empty.
std::optional<int> DecimalsOffBandEdge(const Row& row, const SeriesInfo& series);

// In percent, or in points where the band is; with those decimals.
std::string FormatChange(const Row& row, const SeriesInfo& series);

}  // namespace nightjar
