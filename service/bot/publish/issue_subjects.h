#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "analysis/assess/assessor.h"

// A regression's id comes from the nightlies around it, so a retraction or a late nightly can give the same step
// another. Its issue then goes with it, rather than being withdrawn and opened anew. No I/O.
namespace nightjar {

// What an issue's post records of its regression besides the id: a hash of the leading series.
std::string SeriesMarkOf(const Snapshot& snapshot, const Regression& regression);

// The regression of that series whose window holds the nightly that `id` names. Null if there is none.
std::shared_ptr<const Regression> FindSuccessor(Assessor& assessor, std::string_view id,
                                                const std::string& series_mark);

}  // namespace nightjar
