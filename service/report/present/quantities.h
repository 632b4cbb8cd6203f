#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/judge/row.h"

// Numbers as people read them. JSON and TSV carry them unrounded instead.
namespace nightjar {

// "170,151 req/s", "1.25 ms", "12.9 GB"; a dash if absent. Safe as markdown whatever the unit is.
std::string FormatValue(std::optional<double> value, std::string_view unit);

// "+12.5 %". Never shows a change as zero.
std::string FormatPercent(double percent);

// In percent, or in points where the band is; with more digits if rounding would put it on the band's edge.
std::string FormatChange(const Row& row, const SeriesInfo& series);

}  // namespace nightjar
