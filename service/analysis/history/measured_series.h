#pragma once

#include <span>
#include <vector>

#include "analysis/history/timeline.h"

// Where benchmarks come and go, most series of the catalog say nothing of any one night. A loop over these instead
// costs no more than the nightlies that it reads.
namespace nightjar {

// Those of `series` that the nightlies may hold, in the list's order. Others may be among them.
std::vector<SeriesId> SeriesMaybeIn(const SeriesList& series, std::span<const Nightly* const> nightlies);

// The same for the nightlies from one place through another.
std::vector<SeriesId> SeriesMaybeBetween(const SeriesList& series, const Timeline& timeline, Place first, Place last);

}  // namespace nightjar
